# Sourced by the entry scripts. `install EXTRAS` puts the tested versions in .venv, unless they are
# there already. Set PYTHON to choose the interpreter.
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
venv=$root/.venv

install() {
    local stamp
    stamp=$venv/installed-$(cat "$root/pyproject.toml" "$root/constraints.txt" - <<<"$root$1" | cksum | cut -d' ' -f1)
    [ -e "$stamp" ] && return
    echo "installing tilesat$1 in $venv" >&2
    [ -x "$venv/bin/pip" ] || "${PYTHON:-python3}" -m venv "$venv"
    "$venv/bin/pip" install --quiet --disable-pip-version-check \
        --constraint "$root/constraints.txt" --editable "$root$1" >&2
    # pip compiles no editable package, and container images often forbid Python to do so later.
    "$venv/bin/python" -m compileall -q "$root/tilesat" >&2
    touch "$stamp"
}

# Some optional solvers have no wheel on some platforms. Their tests are then skipped.
install_where_there_is_a_wheel() {
    local package stamp
    for package in "$@"; do
        stamp=$venv/tried-$package-$(cksum <"$root/constraints.txt" | cut -d' ' -f1)
        [ -e "$stamp" ] || "$venv/bin/pip" install --quiet --disable-pip-version-check \
            --constraint "$root/constraints.txt" --only-binary :all: "$package" 2>/dev/null ||
            echo "$package cannot be installed from a wheel, so its tests are skipped" >&2
        touch "$stamp"
    done
}
