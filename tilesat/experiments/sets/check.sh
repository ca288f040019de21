#!/bin/sh
# Check every formula, model and proof of this set.
# Usage: ./check CHECKER [ARGUMENT...], where CHECKER is an LRAT checker such as cake_lpr.
set -u
if [ $# -eq 0 ] || ! command -v "$1" >/dev/null; then
    echo "usage: $0 CHECKER [ARGUMENT...], where CHECKER is a program that checks LRAT" >&2
    exit 2
fi
here=$(dirname -- "$0")
scratch=$(mktemp -d) || exit 2
trap 'rm -rf "$scratch"' EXIT
trap 'exit 130' INT TERM

# Each line has a status, a GBD hash and a name.
claim() { printf '%s %s %s\n' "$1" "$2" "$3"; }
claims() {
# CLAIMS
}

# The GBD hash is the MD5 of the clauses' numbers, with single spaces between them.
has_hash() {
    awk '!/^[cp]/ { for (i = 1; i <= NF; i++) { printf "%s%s", space, $i; space = " " } }' \
        "$scratch/cnf" | md5sum | grep -q "^$1 "
}

# A model sets no variable both ways, and makes a literal of each clause true.
is_model() {
    MODEL=$1 awk '
        BEGIN {
            while ((getline < ENVIRON["MODEL"]) > 0) {
                if ($0 ~ /^s SATISFIABLE/) is_claimed = 1
                if ($1 == "v") for (i = 2; i <= NF; i++) if ($i != 0) is_true[$i + 0] = 1
            }
            for (literal in is_true) if ((-literal) in is_true) is_wrong = 1
        }
        !/^[cp]/ {
            for (i = 1; i <= NF; i++) {
                if ($i == 0) { if (!is_satisfied) is_wrong = 1; is_satisfied = 0 }
                else if (($i + 0) in is_true) is_satisfied = 1
            }
        }
        END { exit is_wrong || !is_claimed }' "$scratch/cnf"
}

# Some checkers end with status 0 when they fail, so the verdict must be printed too.
is_proof() {
    proof=$1
    shift
    xz -dc <"$proof" >"$scratch/lrat" || return 1
    "$@" "$scratch/cnf" "$scratch/lrat" >"$scratch/said" 2>&1 </dev/null
    case $? in
        0 | 20) grep -q '^[sc] VERIFIED' "$scratch/said" && return 0 ;;
    esac
    tail -n 3 "$scratch/said" >&2
    return 1
}

failures=0
claims >"$scratch/claims"
while read -r line; do
    status=${line%% *} line=${line#* }
    hash=${line%% *} name=${line#* }
    if ! xz -dc <"$here/$name.cnf.xz" >"$scratch/cnf" || ! has_hash "$hash"; then
        verdict="FAILED: the formula is missing or has changed"
    elif [ "$status" = open ]; then
        verdict="open"
    elif [ "$status" = tileable ] && is_model "$here/$name.model"; then
        verdict="satisfiable, by its model"
    elif [ "$status" = untileable ] && is_proof "$here/$name.lrat.xz" "$@"; then
        verdict="unsatisfiable, by its proof"
    else
        verdict="FAILED: the evidence is missing or wrong"
    fi
    printf '%s: %s\n' "$name" "$verdict"
    case $verdict in FAILED*) failures=$((failures + 1)) ;; esac
done <"$scratch/claims"

if [ "$failures" -gt 0 ]; then
    echo "$failures failed"
    exit 1
fi
echo "every answer is confirmed"
