"""`hls-gym repair`."""

import json
import random
import sqlite3
import subprocess

import numpy as np
import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st
from support import ROOT

from hls_gym.cli import main
from hls_gym.repair.edits import edited, written
from hls_gym.repair.examiner import Examiner
from hls_gym.repair.features import Evidence
from hls_gym.repair.ranking import Knowledge, Proposals, load_model
from hls_gym.repair.session import add_program, repair_program
from hls_gym.repair.store import open_store
from hls_gym.repair.tokens import lex, read_text
from hls_gym.repair.training.__main__ import fit_model
from hls_gym.repair.training.corpus import disguised, exercises
from hls_gym.repair.training.faults import damaged
from hls_gym.repair.training.labels import label_faults
from hls_gym.repair.variants import Variants
from hls_service.console.results import Diagnostic
from hls_service.errors import InputError

EXAMPLE = ROOT / "examples/repair"
SOLUTION = EXAMPLE / "solution.c"
STUDENT = """\
#include <stdio.h>
/* the spread of some readings */
int main()
{
    int v[6], len, k, lo, hi;
    scanf("%d", &len);
    for (k = 0; k < len; k++)
        scanf("%d", &v[k]);
    lo = hi = v[0];
    k = 1;
    while (k < len)
    {
        if (v[k] < lo) lo = v[k];
        if (v[k] > hi) hi = v[k];
        k++;
    }
    printf("Range: %d\\n", hi - lo);
    return 0;
}
"""


def faulty(*changes):
    text = STUDENT
    for old, new in changes:
        assert old in text
        text = text.replace(old, new, 1)
    return text


@pytest.fixture(scope="module")
def stored(service, tmp_path_factory):
    path = tmp_path_factory.mktemp("repair") / "stored.sqlite"
    with open_store(path) as store:
        add_program(service, store, SOLUTION, "Range", [EXAMPLE / "inputs"])
    return path.read_bytes()


@pytest.fixture
def store(stored, write):
    with open_store(write(stored, "programs.sqlite")) as store:
        yield store


@pytest.fixture
def repair(service, store, write):
    return lambda text, **options: repair_program(
        service, store, write(text), **{"tag": "Range", "seconds": 600} | options
    )


def prints(path, text):
    subprocess.run(["gcc", path, "-o", binary := path.with_suffix("")], check=True)
    return subprocess.run(binary, input=text, capture_output=True, text=True).stdout


@pytest.mark.parametrize(
    ("changes", "errors"),
    [
        ([("k = 1;", "k = 1")], [("syntax", 10)]),
        ([("return 0;", "return 0; /* done")], [("syntax", 18)]),
        ([("while", "whle")], [("syntax", 11)]),
        ([('%d", &len', "%d, &len")], [("syntax", 6)]),
        ([("    }\n", "")], [("syntax", 16)]),
        ([("#include <stdio.h>\n", "")], [("syntax", 5)]),
        ([("hi - lo", "abs(lo - hi)")], [("syntax", 17)]),
        ([("k = 1;", "k = 1"), ("hi - lo)", "hi - lo")], [("syntax", 10), ("syntax", 17)]),
        ([("v[6]", "v[5]")], [("run-time", 8)]),
        ([("&len", "len")], [("run-time", 6)]),
        ([("        k++;\n", "")], [("run-time", None)]),
        ([("hi - lo", "hi + lo")], [("logic", 17)]),
        ([("hi = v[k]", "hi = v[0]"), ("hi - lo", "hi * lo")], [("logic", 14), ("logic", 17)]),
        ([("k = 1;", "k = 1"), ("&len", "len"), ("> hi", "< hi")], [("syntax", 10), ("run-time", 6), ("logic", 14)]),
    ],
)
def test_errors_are_classified_located_and_mended(repair, write, changes, errors):
    report = repair(faulty(*changes))
    assert [it.kind for it in report.errors] == [kind for kind, _ in errors]
    assert all(line in (None, it.line) for it, (_, line) in zip(report.errors, errors, strict=True))
    assert prints(write(report.fixed.data, "fixed.c"), "6 3 -40 8 1 2 60") == "Range: 100\n"
    assert "/* the spread of some readings */" in report.fixed.source
    assert report.original.path.read_text() == faulty(*changes)


def test_a_correct_program_is_left_alone_and_can_be_stored(service, store, repair):
    report = repair(STUDENT, applies=True)
    assert (report.errors, report.fixed, report.backup) == ([], None, None)
    assert report.original.path.read_text() == STUDENT
    assert len(add_program(service, store, report.original.path, "Range").solutions) == 2
    assert repair(faulty(("hi - lo", "lo - hi")), tag=None).likeness > 0.95


def test_a_difference_beyond_the_tests_is_only_a_doubt(repair):
    report = repair(faulty(("k = 1;", "k = len == 2 && v[0] < v[1] ? 2 : 1;")), applies=True)
    assert (report.errors, report.backup) == ([], None)
    assert "should be 'Range: " in report.doubt


def test_the_whole_program_is_never_the_fix(repair):
    report = repair('#include <stdio.h>\nint main(void) { puts("hello"); return 0; }\n', applies=True)
    assert [it.kind for it in report.errors] == ["logic"]
    assert (report.fixed, report.backup) == (None, None)
    with pytest.raises(InputError, match="no stored program is much like"):
        repair(report.original.source, tag=None)


def test_apply_keeps_the_encoding_the_line_ends_and_every_backup(repair, write):
    def saved(text):
        return b"\xef\xbb\xbf" + text.replace("readings", "r\xe9sultats").replace("\n", "\r\n").encode("latin-1")

    earlier = write("an earlier backup", "program.c.bak")
    report = repair(broken := saved(faulty(("    k = 1;\n", ""), ("k++;\n", "k++\n"))), applies=True)
    assert earlier.read_text() == "an earlier backup"
    assert report.backup.read_bytes() == broken
    fixed = report.original.path.read_bytes()
    assert fixed.startswith(saved(STUDENT)[:80]) and fixed.count(b"\n") == fixed.count(b"\r\n")
    assert prints(report.original.path, "3 5 9 2") == "Range: 7\n"


@pytest.mark.parametrize(("style", "definition"), [("function", "static void fix_1("), ("macro", "#define FIX_1(")])
def test_a_fix_can_become_a_function_or_a_macro(repair, style, definition):
    report = repair(faulty(("hi = v[k]", "hi = v[0]")), style=style, applies=True)
    assert definition in report.original.path.read_text()
    assert prints(report.original.path, "3 5 9 2") == "Range: 7\n"


def test_fixes_that_users_make_or_accept_become_rules(service, store, repair, write):
    def program(a, b, rest):
        return f'#include <stdio.h>\nint main() {{ int {a}, {b}; scanf("%d %d", &{a}, &{b});\n{rest} }}\n'

    solution = write(program("a", "b", "while (b-- > 0) a--; putchar(48 + a);"), "solution.c")
    add_program(service, store, solution, "minus", [write(text, text) for text in ("7 3", "9 1", "6 6", "8 5")])
    wrong, right = (program("x", "y", f'printf("%d", (x {sign} ~y) + 1);') for sign in "^+")
    before = repair(wrong, tag="minus")
    assert not before.fixed or before.fixed.source != right
    assert not repair(right, tag="minus").errors
    assert store.rules() == {(("$0", "^", "~"), ("$0", "+", "~")): 1}
    after = repair(program("p", "q", 'int r = (p ^ ~q) + 1; printf("%d", r);'), tag="minus", applies=True)
    assert "(p + ~q)" in after.fixed.source
    assert list(store.rules().values()) == [2]


def test_tags_are_unique_and_case_sensitive(service, store, write):
    other = write(faulty(("hi - lo", "hi + lo")))
    with pytest.raises(InputError, match="is taken"):
        add_program(service, store, other, "Range")
    with pytest.raises(InputError, match="has this program already"):
        add_program(service, store, SOLUTION, "Range")
    with pytest.raises(InputError, match="case counts"):
        repair_program(service, store, other, "range")
    add_program(service, store, other, "range'; --", [EXAMPLE / "inputs"])
    assert [row[:2] for row in store.summary()] == [("Range", 1), ("range'; --", 1)]
    assert repair_program(service, store, other).tag == "range'; --"


def test_only_a_correct_program_with_its_inputs_is_stored(service, store, write):
    inputs = [EXAMPLE / "inputs"]
    for text, given_inputs, message in [
        (STUDENT, [], "reads input"),
        (faulty(("k = 1;", "k = 1")), inputs, r"program.c:10: expected ';'"),
        (faulty(("v[6]", "v[2]")), inputs, r"program.c:8: on test \d, out-of-bounds"),
        (STUDENT.encode("utf-16"), inputs, "UTF-16"),
    ]:
        with pytest.raises(InputError, match=message):
            add_program(service, store, write(text), "new", given_inputs)
    assert len(store.summary()) == 1


def test_match_leaves_prompts_out(service, store, write):
    add_program(service, store, SOLUTION, "loose", [EXAMPLE / "inputs"], r"Range: (\d+)")
    chatty = write(faulty(('    scanf("%d", &len);', '    printf("How many? ");\n    scanf("%d", &len);')))
    assert not repair_program(service, store, chatty, "loose").errors


def test_another_database_is_refused_and_unchanged(write, stored):
    newer, foreign = write(stored, "newer.sqlite"), write(b"", "foreign.sqlite")
    for path, change in ((newer, "PRAGMA user_version = 2"), (foreign, "CREATE TABLE mine (x)")):
        (connection := sqlite3.connect(path)).execute(change)
        connection.close()
    for path, message in ((newer, "format 2"), (foreign, "another program's"), (write(STUDENT), "not a database")):
        before = path.read_bytes()
        with pytest.raises(InputError, match=message), open_store(path):
            pass
        assert path.read_bytes() == before


def test_the_command(stored, write):
    database = ["--database", str(write(stored, "programs.sqlite"))]
    done = CliRunner().invoke(main, ["repair", str(EXAMPLE / "attempt.c"), "--json", *database], catch_exceptions=False)
    answer = json.loads(done.stdout)
    assert [(it["kind"], it["line"]) for it in answer["errors"]] == [("syntax", 7), ("run-time", 12), ("logic", 13)]
    assert prints(write(answer["fixed_source"]), "3 5 9 2") == "Range: 7\n"
    assert "Range" in CliRunner().invoke(main, ["repair", "list", *database]).stdout
    assert CliRunner().invoke(main, ["repair", "remove", "Range", *database]).exit_code == 0
    assert CliRunner().invoke(main, ["repair", "remove", "Range", *database]).exit_code == 1


@settings(max_examples=20)
@given(st.integers(0, 10**6))
def test_candidates_for_any_damage_are_written_as_the_tokens_that_they_mean(seed):
    chance, solution = random.Random(seed), read_text(SOLUTION)
    text = lex(SOLUTION, damaged(solution, chance).data)
    cause = [Diagnostic(1, chance.randrange(len(text.source)), "")] if seed % 2 else Evidence(2, -1)
    candidates = Proposals(text, Knowledge([solution], {}, None), cause).candidates
    for candidate in chance.sample(candidates, 40):
        meant = "".join(edited(text.words, candidate.edits))
        assert b"".join(written(text, candidate.edits).split()) == b"".join(meant.encode("latin-1").split())
    if not seed % 2:
        assert lex(SOLUTION, written(text, candidate.edits)).words == edited(text.words, candidate.edits)


def test_variants_score_as_the_edited_programs_do(service, store):
    task, chance = store.task("Range"), random.Random(0)
    text = disguised(lex(SOLUTION, faulty(("hi - lo", "hi + lo")).encode()), chance)
    examiner = Examiner(service, task, SOLUTION, 600)
    verdict = examiner.check(text.data)
    proposals = Proposals(text, Knowledge(task.solutions, {}, None), verdict.evidence(text))
    examiner.compile(variants := Variants(text, proposals.outline, proposals.candidates))
    assert len(variants.settings) > 0.7 * len(proposals.candidates) > 300
    found = examiner.screen(variants, list(variants.settings.values()), verdict.scores)
    for candidate, scores in chance.sample([it for it in zip(variants.settings, found, strict=True) if it[1]], 12):
        alone = examiner.check(written(text, candidate.edits))
        assert all(a == b for a, b, it in zip(scores, alone.scores, alone.outcomes, strict=True) if not it.failure)


def test_a_model_can_be_fitted_and_the_shipped_one_ranks_fixes_early(service):
    examples = list(label_faults(service, next(it for it in exercises("unseen") if it.name == "change"), 3))
    for model in (fit_model(examples, trees=20), load_model()):
        ranks = [np.argmax(it.mends[np.argsort(-model.predict(it.rows))]) for it in examples]
        assert np.median(ranks) < 10
