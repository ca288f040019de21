"""Tell the rows of a picture from the titles, captions and size lines around it.

A line is skipped only if it cannot be a row. One that could be either is an error, which says how
to settle it. Only the lines at the top and at the bottom are ever in question.

There are two stages. `_Page` looks for words, and so finds the lines at either end that may be
text. The lines between those are certainly rows, and `_Rows` compares each doubtful line with them.
A *lone* letter is one with no copy of itself next to it: words are full of lone letters, while a
piece drawn with a letter has none, unless it is a monomino.
"""

import itertools
import re
from collections import Counter
from functools import cached_property

from tilesat.errors import InputError, note, shortened
from tilesat.formats import alphabets
from tilesat.formats.reading import SEPARATORS, Line, Reading

#: Only so much of a line is searched for words.
_WORDS_WITHIN = 200
#: A run of letters, in any script.
_LETTERS = re.compile(r"[^\W\d_]+")
#: A run of letters that may be a word. It does not follow a digit, and touches no ``#`` or ``?``,
#: since such letters are part of a drawing.
_WORD = re.compile(r"(?<![#?\w])[^\W\d_]++(?![#?])")
_SPACED_WORDS = re.compile(r"\w +\w")
#: A Markdown heading, whose ``#`` is no cell.
_HEADING = re.compile(r"\s*#+ +\w")
#: A line of one to three numbers, which may give a size.
_NUMBERS = re.compile(r"\s*[0-9]{1,9}(?:[\s,;x\u00d7]+[0-9]{1,9}){0,2}[\s,;]*")
_BETWEEN_CELLS = re.compile(r'[\s,;"]')
#: A size may be given on this many lines, as in a contest problem.
_MOST_SIZE_LINES = 3
#: A line with so many letters that no row has is a sentence, even where letters are holes.
_SENTENCE_LETTERS = 5


def without_titles(lines: list[Line], name: str, reading: Reading) -> list[Line]:
    r"""Return the lines from the first row of a picture to its last.

    >>> import warnings
    >>> lines = [Line(1, "A ring", "A ring"), Line(2, "###", "###")]
    >>> with warnings.catch_warnings(action="ignore"):
    ...     [line.row for line in without_titles(lines, "example", Reading())]
    ['###']
    """
    filled = [line for line in lines if not _is_empty(line, reading)]
    page = _Page(filled, reading)
    above = list(itertools.takewhile(page.may_be_text, filled))
    if len(above) == len(filled):
        return _when_no_row_is_certain(lines, page, name)
    below = list(itertools.takewhile(page.may_be_text, reversed(filled)))[::-1]
    rows = _Rows(filled[len(above) : len(filled) - len(below)], page, name)
    size_lines = [] if reading.of_pieces else rows.size_lines()
    rows = _Rows(rows.lines[len(size_lines) :], page, name)
    for line in [*above, *below]:
        if not rows.excludes(line):
            raise rows.doubt(line, "text")
    above += size_lines
    _mention(above, name, "as a title")
    _mention(below, name, "as a caption")
    start = above[-1].number if above else 0
    end = below[0].number if below else lines[-1].number + 1
    return [line for line in lines if start < line.number < end]


def has_word(row: str) -> bool:
    """Say whether a line by itself holds a word.

    >>> has_word("My board"), has_word("AABBC")
    (True, False)
    """
    line = Line(1, row, row)
    return _Page([line], Reading()).may_be_text(line)


def _when_no_row_is_certain(lines: list[Line], page: "_Page", name: str) -> list[Line]:
    """Return the lines unchanged when each of them may be text, or raise if that is a risk.

    It is a risk only where letters have a meaning. The lines must then form a solid rectangle, in
    which no row is spelled like a word.
    """
    filled = list(page.by_number.values())
    if len(filled) < 2 or not (page.reading.letters or page.reading.cell_chars):
        return lines
    is_block = len({len(line.row) for line in filled}) == 1 and len(filled) == len(lines)
    if is_block and not any(map(_reads_as_word, (line.row for line in filled))):
        return lines
    raise _Rows(filled[1:], page, name).doubt(filled[0], "text")


def _is_empty(line: Line, reading: Reading) -> bool:
    unseen = [character for character in " " + SEPARATORS if not reading.is_cell(character)]
    return not line.row.strip("".join(unseen))


def _mention(skipped: list[Line], name: str, role: str) -> None:
    if not skipped:
        return
    more = f" and {len(skipped) - 1} more" if len(skipped) > 1 else ""
    quoted = repr(shortened(skipped[0].source.strip()))
    note(f"{name}: skipped line {skipped[0].number}{more} {role}: {quoted}")


def _reads_as_word(row: str) -> bool:
    """Say whether some letters are spelled as a word is: in one case or capitalised, with a vowel.

    >>> [_reads_as_word(row) for row in ("Ring", "AbbC", "ABC")]
    [True, False, False]
    """
    word = row.strip()
    usual_case = word.islower() or word.isupper() or word.istitle()
    has_vowel = not word.isascii() or re.search("[aeiouy]", word[1:].lower()) is not None
    return word.isalpha() and usual_case and has_vowel


class _Page:
    """The lines that are not empty, each with those right above and below it."""

    def __init__(self, filled: list[Line], reading: Reading) -> None:
        self.by_number = {line.number: line for line in filled}
        self.reading = reading

    def neighbours(self, line: Line) -> list[str]:
        """Return the rows that touch a line."""
        numbers = line.number - 1, line.number + 1
        return [self.by_number[number].row for number in numbers if number in self.by_number]

    def has_twin_nearby(self, line: Line, column: int) -> bool:
        """Say whether the character in a column of a line is also right above or below it."""
        return any(row[column : column + 1] == line.row[column] for row in self.neighbours(line))

    def lone_letters(self, line: Line, word: re.Match[str]) -> list[str]:
        """Return the lone letters of a word, apart from those that the user has named as cells.

        A copy in the line above or below counts only where letters draw pieces.
        """
        lone = []
        for column, letter in enumerate(word[0], word.start()):
            beside = line.row[max(0, column - 1) : column] + line.row[column + 1 : column + 2]
            goes_on = self.reading.letters and self.has_twin_nearby(line, column)
            if letter not in beside and not goes_on and not self.reading.is_cell(letter):
                lone.append(letter)
        return lone

    def may_be_text(self, line: Line) -> bool:
        """Say whether a line holds something like a word. Any other line is a row."""
        stands_out = all(len(row) != len(line.row) for row in self.neighbours(line))
        for word in _WORD.finditer(line.row[:_WORDS_WITHIN]):
            lone = set(self.lone_letters(line, word))
            if len(lone) >= 2 and len(set(word[0])) >= 3:
                return True
            # With monominoes, a word as short as "Hi" would pass for a row of pieces.
            is_short_word = len(word[0]) > 1 and (len(lone) >= 2 or word[0].istitle())
            if self.reading.monominoes and lone and is_short_word and stands_out:
                return True
        return bool(self.reading.cell_chars) and stands_out and self._has_own_letter(line)

    def _has_own_letter(self, line: Line) -> bool:
        """Say whether a word such as "Q1" has a letter that is no cell, and is in no other line."""
        if self.reading.letters or len(self.by_number) == 1 or _NUMBERS.fullmatch(line.row):
            return False
        tokens = re.findall(r"[^\W_]{2,}", line.row[:_WORDS_WITHIN])
        letters = set(filter(str.isalpha, "".join(tokens)))
        others = [other.row for other in self.by_number.values() if other is not line]
        return any(
            not self.reading.is_cell(letter) and not any(letter in row for row in others)
            for letter in letters
        )


class _Rows:
    """The lines that are certainly rows, against which a doubtful line is compared."""

    def __init__(self, lines: list[Line], page: _Page, name: str) -> None:
        self.lines = lines
        self.page = page
        self.name = name
        self.reading = page.reading

    @cached_property
    def marks(self) -> set[str]:
        """The visible characters of the rows."""
        return set().union(*(line.row for line in self.lines)) - set(' "' + SEPARATORS)

    @cached_property
    def cells(self) -> set[str]:
        """The characters that are cells, apart from the letters of pieces."""
        if self.reading.cell_chars:
            return set(self.reading.cell_chars)
        return (self.marks & alphabets.CELL_MARKS) | {"#"}

    def excludes(self, line: Line) -> bool:
        """Say whether a line with a word in it cannot be a row of this picture."""
        if self._holds_cells(line) or self._lines_up(line):
            return False
        if self._any_letter_is_a_piece():
            return self._is_no_row_of_pieces(line)
        if self.reading.cell_chars and any(map(self.reading.is_cell, line.row.strip())):
            return self._is_sentence(line)
        return True

    def _holds_cells(self, line: Line) -> bool:
        """Say whether a line has a part of a row beside its words, as a row with a remark has."""
        is_heading = _HEADING.match(line.row) and not self.page.neighbours(line)
        if is_heading:
            return False
        fields = [field.strip(' "') for field in re.split(f"[{SEPARATORS}]", line.row)]
        if len(fields) > 1 and not self.cells.isdisjoint(fields):
            return True
        # Otherwise, look for a run of two or more of the picture's marks that has a cell in it.
        widths = {len(_BETWEEN_CELLS.sub("", row.row)) for row in self.lines}
        marks = (self.marks & alphabets.MARKS) | self.cells | {"."}
        closed_up = _BETWEEN_CELLS.sub("", line.row)
        for run in re.finditer(f"[{re.escape(''.join(marks))}]{{2,}}", closed_up):
            has_cell = not self.cells.isdisjoint(run[0])
            # Two digits or letters, as in "Puzzle 10", are more often part of the words.
            is_incidental = run[0].isalnum() and len(run[0]) == 2 and run.start() > 0
            if has_cell and (len(run[0]) in widths or not is_incidental):
                return True
        return False

    def _lines_up(self, line: Line) -> bool:
        """Say whether a line looks like one more row: as wide as the next, and not like a word."""
        row = line.row.rstrip()
        as_wide = any(len(other.rstrip()) == len(row) for other in self.page.neighbours(line))
        is_drawing = all(mark.isalpha() or mark in self.marks for mark in row.lstrip())
        repeats = any(
            mark.isalpha() and self.page.has_twin_nearby(line, column)
            for column, mark in enumerate(row)
        )
        return as_wide and is_drawing and (repeats or not _reads_as_word(row))

    def _any_letter_is_a_piece(self) -> bool:
        # A file of pieces is drawn with # or with letters, and never with both.
        is_lettered = not self.reading.of_pieces or any(map(str.isalpha, self.marks))
        return self.reading.letters and self.reading.monominoes and is_lettered

    def _is_no_row_of_pieces(self, line: Line) -> bool:
        """Say whether a line cannot be a row, even though each of its letters could be a piece."""
        row = line.row.strip()
        allowed = self.marks | self.cells | set(' .?+"' + SEPARATORS)
        if any(not mark.isalpha() and mark not in allowed for mark in row):
            return True
        holes_are_drawn = not self.marks.isdisjoint(alphabets.HOLE_MARKS)
        if holes_are_drawn and _SPACED_WORDS.search(row):
            return True
        return self.reading.of_pieces and self._splits_a_piece(line)

    def _splits_a_piece(self, line: Line) -> bool:
        """Say whether a lone letter of a line stands elsewhere too, so that its piece is split."""
        times = Counter(line.row)
        words = _LETTERS.finditer(line.row[:_WORDS_WITHIN])
        lone = (letter for word in words for letter in self.page.lone_letters(line, word))
        return any(times[letter] > 1 or letter in self.marks for letter in lone)

    def _is_sentence(self, line: Line) -> bool:
        own_letters = set(filter(str.isalpha, line.row)) - self.marks - self.cells
        return len(own_letters) >= _SENTENCE_LETTERS and _SPACED_WORDS.search(line.row) is not None

    def size_lines(self) -> list[Line]:
        """Return the lines of numbers at the top, if they give the size of the rest."""
        numeric = itertools.takewhile(lambda line: _NUMBERS.fullmatch(line.row), self.lines[:-1])
        candidates = list(itertools.islice(numeric, _MOST_SIZE_LINES))
        for count in range(1, len(candidates) + 1):
            header = candidates[:count]
            if _Rows(self.lines[count:], self.page, self.name)._is_headed_by(header):
                return header
        return []

    def _is_headed_by(self, header: list[Line]) -> bool:
        """Say whether some lines of numbers give the size of these rows. Raise if in doubt."""
        words = [word for line in header for word in re.findall("[0-9]+", line.row)]
        # Digits with a leading zero, such as 011, are no size.
        numbers = [int(word) for word in words if word == str(int(word))]
        with_empty_rows = self.lines[-1].number - self.lines[0].number + 1
        heights = {len(self.lines), with_empty_rows}
        gives_height = not heights.isdisjoint(numbers)
        if not self._could_hold(header):
            # The lines are no rows. With --cell-chars they have no cell, and are skipped; without
            # it, only what looks like a size is.
            return bool(self.reading.cell_chars) or (gives_height and len(numbers) > 1)
        # From here on the lines could be rows. Zeros and ones alone are taken to be just that.
        if max(numbers, default=0) <= 1:
            return False
        stands_out = all(len(line.row.strip()) not in self._lengths() for line in header)
        on_one_line = len(words) > len(header)
        sizes = itertools.product(heights, self._widths())
        # Whether the numbers include both a height and a width, in either order.
        if any(Counter(numbers) >= Counter(size) for size in sizes):
            if stands_out and on_one_line:
                return True
            raise self.doubt(header[-1], "the size")
        has_long_number = on_one_line and max(map(len, words)) > 1
        if stands_out and (has_long_number or (gives_height and len(self.lines) > 1)):
            raise self.doubt(header[-1], "the size")
        return False

    def _could_hold(self, header: list[Line]) -> bool:
        """Say whether lines of numbers could be rows, by the characters in them."""
        marks = set(_BETWEEN_CELLS.sub("", "".join(line.row for line in header)))
        if self.reading.cell_chars:
            return not marks.isdisjoint(self.marks | self.cells)
        return marks <= set("01") and not self.marks.isdisjoint("01")

    def _lengths(self) -> set[int]:
        return {len(line.row.strip()) for line in self.lines}

    def _widths(self) -> set[int]:
        """Return the number of columns, under each way in which the cells may be set apart."""
        closed_up = max(len(_BETWEEN_CELLS.sub("", line.row)) for line in self.lines)
        fields = max(len(re.split(r"[,;\t] *| +", line.row.strip())) for line in self.lines)
        return {max(self._lengths()), closed_up, fields}

    def doubt(self, line: Line, alternative: str) -> InputError:
        """Return the error for a line that could be a row, or else the ``alternative``."""
        first, last = self.lines[0].number, self.lines[-1].number
        as_row = f"{min(first, line.number)}-{max(last, line.number)}"
        ways = f"use --lines {first}-{last} to leave it out, or --lines {as_row} to keep it"
        if line.row.strip().isalpha() and not self.reading.letters:
            ways += ", with --placed if letters are pieces placed beforehand"
        advice = self.reading.advice(
            board=ways,
            pieces="end a title with a colon, or put a row of dots above and below the pieces",
        )
        quoted = repr(shortened(line.source.strip()))
        return InputError(
            f"{self.name}, line {line.number}: {quoted} could be {alternative} or a row{advice}"
        )
