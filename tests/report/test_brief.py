"""The brief for a director: what it gathers, what it refuses, and that it fits two pages."""

import html
import json
import re
import shutil

import pytest
from browser import chromium, needs_chromium
from builders import FLIGHTS, small, study_of
from first_screens import assert_fits

import terminal_sim as ts
from terminal_sim.io.fits import sha256_of_fit
from terminal_sim.report.brief.gathering import MOST_RESULTS
from terminal_sim.report.executive_summary import read_executive_summary

MORE_LANES = {f"lanes-{n}": [{"resize": "North", "servers": n}] for n in (2, 4)}
SENTENCE = "Open 12 more lanes at Security East (Q15) from 05:30 to 07:45, which holds the target. "


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    """Holds a run and a choice between options, of one study."""
    folder = tmp_path_factory.mktemp("brief")
    study = study_of(folder / "study", small(), **MORE_LANES)
    ts.save(ts.run(study), folder / "run")
    options = ts.whatif(study, list(MORE_LANES), staff_cost=30, replications=3, vary_capacity=False)
    ts.save(options, folder / "options")
    return folder


def text_of(folder):
    body = (folder / "report.html").read_text().partition("<body>")[2]
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", body)).split())


def edited(original, copy, inputs=(), **summary):
    """Returns a copy of a result that says something else, or was made from other inputs."""
    shutil.copytree(original, copy)
    stored = json.loads((copy / "executive_summary.json").read_text())
    stored["summary"] |= summary
    (copy / "executive_summary.json").write_text(json.dumps(stored))
    made = json.loads((copy / "summary.json").read_text())
    made["inputs"] |= dict(inputs)
    made["preferences"] = "fit" if "fit" in made["inputs"] else made["preferences"]
    (copy / "summary.json").write_text(json.dumps(made))
    return copy


def test_the_command_gives_each_question_with_its_recommendation_and_cost(command, results, tmp_path):
    status, printed, _ = command(f"brief {results / 'options'} {results / 'run'} --out out")
    options, run = (read_executive_summary(results / name).summary for name in ("options", "run"))
    text = text_of(tmp_path / "out")
    in_order = [f"1. {options.question}", options.answer, *options.actions, *options.costs]
    in_order += [f"2. {run.question}", run.answer, *run.actions]
    assert status == 0 and options.costs
    assert sorted(in_order, key=text.index) == in_order
    assert text.count("No counts have checked the model") == 1
    assert "left out" not in text and "different" not in text and str(results) not in text
    assert printed.startswith(f"1. {options.question} {options.answer}\n2. ")
    written = json.loads((tmp_path / "out/summary.json").read_text())
    assert [own["folder"] for own in written["results"]] == ["options", "run"]
    assert command(f"brief {results / 'run'} --out out --overwrite")[0] == 0
    assert options.answer not in text_of(tmp_path / "out")


def test_a_fits_warning_comes_first_and_once_and_users_text_stays_text(results, tmp_path):
    said = {"warnings": ["The fit failed."], "answer": "Close <script>{{7*7}}</script>."}
    doubtful = [edited(results / "run", tmp_path / name, **said) for name in "ab"]
    out = ts.save(ts.brief([results / "run", *doubtful]), tmp_path / "out")
    assert text_of(out).startswith("Brief: Small Answers 2 and 3: The fit failed. 1. ")
    assert said["answer"] in text_of(out)
    assert "<script" not in (out / "report.html").read_text()


def test_it_says_which_answers_rest_on_other_fits_and_inputs(results, tmp_path):
    run = results / "run"
    busier = study_of(tmp_path / "busier", small(), FLIGHTS.replace("150", "160"))
    folders = [
        run,
        edited(run, tmp_path / "a", {"fit": "a", "scenario works": "1"}),
        edited(run, tmp_path / "b", {"fit": "b", "scenario works": "2", "openings": "1"}),
        ts.save(ts.check(busier), tmp_path / "check"),
    ]
    assert ts.brief(folders).notices == (
        "The answers rest on different models, so compare them with care: the default assumptions for "
        "answer 1; a fit for answer 2; another fit for answer 3.",
        "The answers rest on different flight schedules: one for answers 1, 2 and 3; one for answer 4.",
        "The answers rest on different versions of the scenario 'works': one for answer 2; one for answer 3.",
        "The answers rest on different opening plans: none for answers 1, 2 and 4; one for answer 3.",
    )


@pytest.mark.filterwarnings("ignore::terminal_sim.FitWarning")
def test_a_calibration_agrees_with_the_results_that_use_its_fit(results, tmp_path):
    study = ts.load_study(results / "study")
    counts = ts.read_counts(results / "run/occupancy.csv", study)
    calibration = ts.calibrate(study, counts, method="random", budget=50)
    fit = ts.save(calibration, tmp_path / "fit")
    run = ts.save(ts.run(study, fit=fit), tmp_path / "run")
    assert ts.brief([fit, run]).notices == ()
    assert ts.brief(run).results[0].inputs["fit"] == sha256_of_fit(calibration.fit)
    [notice] = ts.brief([fit, edited(run, tmp_path / "other", {"fit": "other"})]).notices
    assert notice.endswith("a fit for answer 1; another fit for answer 2.")


def test_what_cannot_be_gathered_is_refused(results, tmp_path):
    run = results / "run"
    elsewhere = ts.save(ts.check(study_of(tmp_path / "s", small(name="Elsewhere"))), tmp_path / "elsewhere")
    earlier = shutil.copytree(run, tmp_path / "earlier")
    (earlier / "executive_summary.json").unlink()
    many = [shutil.copytree(run, tmp_path / f"copy-{n}") for n in range(MOST_RESULTS + 1)]
    for folders, message in [
        ([run, elsewhere], "is about 'Small', and .*elsewhere about 'Elsewhere'"),
        ([run, earlier], "earlier releases did not store. Make that result again"),
        ([tmp_path / "nowhere"], "holds no whole result"),
        ([results / "options/baseline"], "holds no whole result"),
        ([ts.save(ts.brief(run), tmp_path / "brief")], "is itself a brief"),
        (many, "at most 6 results, and these are 7"),
        ([], "at least one result"),
    ]:
        with pytest.raises(ts.InputError, match=message):
            ts.brief(folders)
    assert len(ts.brief([run, run / "../run"]).results) == 1


def test_a_brief_never_replaces_a_result_that_it_gathers(command, results, tmp_path):
    run = shutil.copytree(results / "run", tmp_path / "run")
    status, _, error = command("brief run --out run --overwrite")
    assert (status, "is an input" in error) == (2, True)
    with pytest.raises(ts.InputError, match="is an input"):
        ts.save(ts.brief(run), run, overwrite=True)
    assert (run / "occupancy.csv").exists()


@needs_chromium
def test_it_prints_on_two_pages_however_long_the_texts_are(results, tmp_path):
    texts = [SENTENCE, 12 * SENTENCE, 40 * "WWW MMMM ", 9 * ("Abflughalle_Suedost" * 3 + " "), 300 * "安检"]
    with chromium() as context:
        page = context.new_page()
        for case, text in enumerate(texts):
            lists = dict.fromkeys(("actions", "costs", "would_change"), 6 * [text])
            folders = []
            for n in range(MOST_RESULTS):
                own = {name: f"{name} {n}: {text}" for name in ("question", "answer", "confidence")}
                inputs = dict.fromkeys(("fit", "flights", "terminal"), str(n))
                folder = tmp_path / f"{case}-{n}"
                folders.append(
                    edited(results / "run", folder, inputs, warnings=[f"{n} {text}"], **own, **lists)
                )
            out = ts.save(ts.brief(folders), tmp_path / f"out-{case}")
            page.goto((out / "report.html").as_uri())
            assert len(re.findall(rb"/Type /Page\b", page.pdf(prefer_css_page_size=True))) == 2
            shown = text_of(out)
            assert [shown.count(words) for words in ("Costs", "What would change it", "answer 5:")] == [
                6,
                6,
                1,
            ]
            assert "Answer 6: 5" in shown and "what is left out here" in shown
        assert_fits(context, out)
