"""Bad input gets one line that names the file, a non-zero exit, and nothing written."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from locked_pdf import write_locked_pdf
from music import invented_chords, mei, play, save_midi, some_bar
from PIL import Image

from leafturn.offline import open_document, read_sheet
from leafturn.offline.exports.midi import write_notes
from leafturn.ui import cli
from scripts.common.servers import wait_for


def assert_refused(result, *words):
    status, output, errors = result
    assert (status, output, errors.count("\n")) == (1, "", 1), errors
    for word in words:
        assert word in errors


def test_a_headless_trace(leafturn, demo, demo_midi, tmp_path):
    assert leafturn("follow", demo.score, "--replay", demo_midi, "--headless", "--trace", "t.jsonl") == (0, "", "")
    trace = [json.loads(line) for line in (tmp_path / "t.jsonl").read_text().splitlines()]
    assert (trace[0]["time"], trace[0]["state"], len(trace[0]["visible"])) == (0, "listening", 1)
    assert (trace[-1]["bar"], trace[-1]["state"]) == (57, "following")
    assert not (tmp_path / "data").exists()


@pytest.mark.parametrize("to_notes", [False, True])
def test_align_says_what_shift_it_found(leafturn, demo, demo_midi, to_notes):
    write_notes(Path("low.mid"), [(note.time, note.time + 0.1, note.pitch - 12, 64) for note in demo.performance.notes])
    result = leafturn("align", demo_midi if to_notes else demo.score, "low.mid", "--output", "a.json")
    assert result == (0, "Against the score, the playing is an octave down.\n", "")
    assert json.loads(Path("a.json").read_text())["shift"] == -12


def test_a_prepared_score_is_followed_without_torch_pygame_or_compiling(leafturn, demo, demo_midi, demo_wave):
    code = """if True:
        import sys
        from numba.core.event import install_recorder
        from leafturn.ui.cli import main
        with install_recorder("numba:compile") as compilations:
            main(sys.argv[1:])
        sys.exit(any(name in sys.modules for name in ("torch", "pygame")) or len(compilations.buffer))
    """
    assert leafturn("prepare", demo.score)[0] == 0
    for played in (demo_midi, demo_wave):
        arguments = ["follow", demo.score, "--replay", played, "--headless"]
        done = subprocess.run([sys.executable, "-c", code, *arguments], capture_output=True, text=True, check=True)
        assert json.loads(done.stdout.splitlines()[-1])["bar"] == 57


def test_prepare_inspect_and_the_demo_with_no_screen(leafturn, demo, tmp_path, monkeypatch):
    assert "57 bars" in leafturn("prepare", demo.score)[1]
    assert leafturn("inspect", demo.score)[0] == 0
    assert len(open_document(tmp_path / "Falling Leaves-read.pdf")) == len(open_document(demo.score))
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "SDL_VIDEODRIVER"):
        monkeypatch.delenv(name, raising=False)
    assert (
        str(tmp_path / "leafturn-demo")
        in leafturn("demo", *(["--output", "leafturn-demo"] * (sys.platform != "linux")))[1]
    )
    assert len(list((tmp_path / "leafturn-demo").glob("*.png"))) >= 4


def commands_that_read(bad, score, played):
    """Every command that takes a file of this kind, with an output where it has one."""
    if bad.suffix in (".mid", ".wav"):
        played = bad
        yield "transcribe", bad, "--output", "out.mid"
    else:
        score = bad
        yield "prepare", bad
        yield "inspect", bad, "--output", "out.pdf"
    yield "align", score, played, "--output", "out.json"
    yield "review", score, played, "--output", "out.pdf"
    yield "follow", score, "--replay", played, "--headless", "--trace", "out.json"
    yield "evaluate", write_case(score, played), "--output", "out.json", "--jobs", 1


def write_case(score, played):
    system = {"page": 0, "top": 0.1, "bottom": 0.2, "left": 0.1, "right": 0.9}
    case = {"score": str(score), "performance": str(played), "systems": [system]}
    Path("cases").mkdir(exist_ok=True)
    Path("cases/a.json").write_text(json.dumps(case | {"beats": [{"time": 1, "system": 0, "x": 0.2}]}))
    return "cases"


@pytest.mark.parametrize("damage", ["missing", "empty", "cut off", "mislabelled"])
@pytest.mark.parametrize("kind", [".pdf", ".png", ".mei", ".krn", ".mid", ".wav"])
def test_damaged_files(leafturn, demo, demo_kern, demo_midi, demo_wave, tmp_path, kind, damage):
    open_document(demo.score).render(0, 900).save(tmp_path / "page.png")
    (tmp_path / "score.mei").write_text(mei([some_bar(1)]))
    good = {path.suffix: path for path in (demo.score, demo_kern, demo_midi, demo_wave, *tmp_path.iterdir())}[kind]
    content, bad = good.read_bytes(), tmp_path / f"bad 楽譜{kind}"
    if damage != "missing":
        cut = content[: len(content) * 3 // 4]
        bad.write_bytes({"empty": b"", "cut off": cut, "mislabelled": b"<html>Not found</html>"}[damage])
    for command in commands_that_read(bad, demo.score, demo_midi):
        assert_refused(leafturn(*command), bad.name)
    assert not list(tmp_path.glob("out*")) + list(tmp_path.glob(".*"))


def test_swapped_and_unrelated_files(leafturn, demo, demo_midi, demo_wave, tmp_path):
    assert_refused(leafturn("align", demo_midi, demo.score), demo.score.name, "is a score")
    assert_refused(leafturn("transcribe", demo.score, "--output", "out.mid"), demo.score.name, "is a score")
    assert_refused(leafturn("review", demo_wave, demo.score), demo_wave.name, "is a recording")
    assert_refused(leafturn("follow", demo_midi), "MIDI, which has no pages")
    save_midi(tmp_path / "other.mid", [note for chord in play(invented_chords(200), range(200)) for note in chord])
    assert_refused(leafturn("align", demo.score, "other.mid"), "other.mid", "not of this score")


def test_unknown_ports_devices_and_methods(leafturn, demo, demo_midi, tmp_path):
    assert_refused(leafturn("follow", demo.score, "--midi", "Nonesuch"), "Nonesuch", "leafturn devices")
    assert_refused(leafturn("align", demo.score, demo_midi, "--method", "guess"), "guess", "block")
    open_document(demo.score).render(0, 700).save(tmp_path / "new.png")
    assert_refused(leafturn("prepare", "new.png", "--device", "abacus"), "abacus")


@pytest.mark.usefixtures("symlinks")
def test_inputs_are_never_overwritten(leafturn, demo, demo_kern, demo_midi, tmp_path):
    before = demo_midi.read_bytes(), demo.score.read_bytes()
    (tmp_path / "link.json").symlink_to(demo_midi)
    assert_refused(leafturn("align", demo.score, demo_midi, "--output", "link.json"), "one of the inputs")
    assert_refused(leafturn("align", demo_kern, demo_midi, "--output", demo_midi), "one of the inputs")
    assert_refused(leafturn("inspect", demo.score, "--output", demo.score), "one of the inputs")
    assert_refused(leafturn("follow", demo.score, "--replay", demo_midi, "--headless", "--trace", demo.score), "inputs")
    assert (demo_midi.read_bytes(), demo.score.read_bytes()) == before


@pytest.fixture
def writers(demo, demo_sheet, demo_kern, demo_midi, demo_wave):
    """Each kind of output, and a command that takes it as its last word."""
    return {
        "out.json": ("align", demo.score, demo_midi, "--output"),
        "out.match": ("align", demo_kern, demo_midi, "--output"),
        "out.svg": ("align", demo_kern, demo_midi, "--plot"),
        "out.jsonl": ("follow", demo.score, "--replay", demo_midi, "--headless", "--trace"),
        "read.pdf": ("inspect", demo.score, "--output"),
        "review.pdf": ("review", demo.score, demo_midi, "--output"),
        "out.mid": ("transcribe", demo_wave, "--output"),
        "curves.png": ("evaluate", write_case(demo.score, demo_midi), "--jobs", 1, "--plot"),
    }


@pytest.mark.usefixtures("symlinks")
def test_no_output_replaces_a_file_of_someone_else(leafturn, writers, demo_midi, tmp_path):
    precious = demo_midi.read_bytes()
    for name, command in writers.items():
        Path(name).write_bytes(precious)
        Path("link " + name).symlink_to(name)
        for output in (name, "link " + name):
            assert_refused(leafturn(*command, output), output, "--force")
        assert Path(name).read_bytes() == precious


def test_a_command_replaces_its_own_output_until_that_is_edited(leafturn, demo, demo_kern, demo_midi):
    names = ["out.json", "out.csv", "out.txt", "out.mid", "out.match"]
    command = ["align", demo_kern, demo_midi, "--plot", "out.svg", *(f"--output={name}" for name in names)]
    assert leafturn(*command)[0] == leafturn(*command)[0] == 0
    for output in map(Path, [*names, "out.svg"]):
        written = output.read_bytes()
        output.write_bytes(written + b" ")
        assert_refused(leafturn(*command), str(output), "has changed since")
        output.write_bytes(written)
    Path("out.mid").write_text("edited")
    assert leafturn(*command, "--force")[0] == 0
    assert Path("out.mid").read_bytes().startswith(b"MThd")
    assert_refused(leafturn("review", demo.score, demo_midi, "--output", "out.mid"), "holds music")
    if sys.platform != "win32":  # where a link needs a privilege
        Path("link.json").symlink_to("out.mid")
        assert_refused(leafturn("review", demo.score, demo_midi, "--output", "link.json"), "holds music")
    assert_refused(leafturn(*command, "--output", "out.csv"), "two outputs")


def test_json_and_traces_are_replaced_without_their_receipts(leafturn, writers):
    commands = {name: writers[name] for name in ("out.json", "out.jsonl")} | {"review.json": writers["review.pdf"]}
    for name, command in commands.items():
        assert leafturn(*command, "first " + name)[0] == 0
        Path("first " + name).rename(name)
        assert leafturn(*command, name)[0] == 0


@pytest.mark.usefixtures("symlinks")
def test_inspect_adds_nothing_to_the_folder_that_it_reads(leafturn, page, monkeypatch, tmp_path):
    scans = tmp_path / "scans"
    scans.mkdir()
    pages = [scans / "a.png", scans / "b.png"]
    for path in pages:
        page.save(path)
    Path("link").symlink_to(scans, target_is_directory=True)
    for score, output in (([scans], "scans"), ([scans], "link"), ([scans], "scans/read.pdf"), (pages, "scans")):
        assert_refused(leafturn("inspect", *score, "--force", "--output", output), "part of the score")
    monkeypatch.chdir(scans)
    assert leafturn("inspect", ".")[0] == 0
    assert sorted(scans.iterdir()) == pages
    assert (tmp_path / "scans-read.pdf").exists()


def test_pictures_replace_none_of_someone_else(leafturn, demo):
    for name, command in (("view-2.png", ["demo"]), ("page-2.png", ["inspect", demo.score])):
        Path(name).write_text("precious")
        assert_refused(leafturn(*command, "--output", "."), name, "--force")
    assert sorted(path.read_text() for path in Path().glob("*.png")) == ["precious"] * 2


def test_a_place_that_cannot_be_written(leafturn, writers, demo, tmp_path):
    for name, command in writers.items():
        assert_refused(leafturn(*command, f"no/such/{name}"), f"Cannot write {Path('no/such', name)}")
    (tmp_path / "file").touch()
    for command in (("demo",), ("inspect", demo.score)):
        assert_refused(leafturn(*command, "--output", "file/pictures"), f"Cannot write in {Path('file/pictures')}")


@pytest.mark.skipif(sys.platform == "win32", reason="needs resource limits")
def test_a_full_disk_leaves_the_earlier_output(writers, program, tmp_path):
    (folder := tmp_path / "full").mkdir()
    for name, command in [*writers.items(), ("view-1.png", ("demo", "--output"))]:
        (folder / name).write_text("earlier work")
        words = [program, *map(str, command), folder if "demo" in command else folder / name, "--force"]
        done = subprocess.run(["bash", "-c", 'ulimit -f 2; exec "$@"', "-", *words], capture_output=True, text=True)
        assert_refused((done.returncode, "", done.stderr), "Cannot write")
    assert [path.read_text() for path in folder.iterdir()] == ["earlier work"] * (len(writers) + 1)


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_standard_output_that_is_full_or_closed(program, demo, demo_sheet):
    with open("/dev/full", "w") as full:
        done = subprocess.run([program, "prepare", demo.score], stdout=full, stderr=subprocess.PIPE, text=True)
    assert_refused((done.returncode, "", done.stderr), "No space")
    with subprocess.Popen([program, "prepare", demo.score], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as child:
        child.stdout.close()
        assert child.stderr.read() == b""


@pytest.mark.skipif(sys.platform == "win32", reason="needs modes of files")
def test_a_private_output_stays_private(leafturn, demo, demo_midi, tmp_path):
    (tmp_path / "out.json").touch(0o600)
    assert leafturn("align", demo.score, demo_midi, "--output", "out.json")[0] == 0
    assert (tmp_path / "out.json").stat().st_mode & 0o777 == 0o600


@pytest.mark.skipif(sys.platform != "linux", reason="other systems' names are always Unicode")
def test_any_name_stays_text(program, demo, demo_sheet, demo_midi, tmp_path):
    take = shutil.copy(demo_midi, tmp_path / os.fsdecode("月光 \x1b[31m".encode() + b"\xe9.mid"))
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    done = subprocess.run([program, "review", demo.score, take], capture_output=True, env=environment, check=True)
    assert done.stdout.endswith(rb"Wrote \u6708\u5149 ?[31m?-review.pdf." + b"\n")
    assert [len(open_document(path)) for path in tmp_path.glob("*.pdf")] == [1 + len(demo_sheet.leaves)]


def test_help_is_a_command_and_a_mistyped_one_is_named_unless_a_file_has_that_name(capsys):
    def said(*words):
        with pytest.raises(SystemExit):
            cli.build_parser().parse_words(list(words))
        return "".join(capsys.readouterr())

    assert said("help") == said("--help")
    assert "Turn a recording of a piano into MIDI." in said("help", "transcribe")
    assert "You may mean 'align'" in said("algin", "a.pdf", "b.mid")
    Path("reviews").mkdir()
    assert cli.build_parser().parse_words(["reviews"]).score == [Path("reviews")]


def test_a_folder_of_scores_is_a_library_and_one_of_pictures_is_a_score(leafturn, monkeypatch):
    opened = []
    monkeypatch.setattr("leafturn.ui.commands.follow._in_window", opened.append)
    monkeypatch.setattr(cli, "_shows_a_score", lambda _: False)
    for file in map(Path, ("Music/Waltz.pdf", "Scans/1.png")):
        file.parent.mkdir()
        file.touch()
        leafturn(file.parent)
    assert [(options.score, options.library) for options in opened] == [([], Path("Music")), ([Path("Scans")], None)]


def test_a_fault_of_our_own_gives_one_line(leafturn, demo, monkeypatch):
    monkeypatch.delenv("LEAFTURN_DEBUG")
    monkeypatch.setattr("leafturn.ui.commands.prepare.warm_up", lambda: {}["two\nlines"])
    assert_refused(leafturn("prepare", demo.score), "unforeseen KeyError", "LEAFTURN_DEBUG")


def test_a_password_is_asked_for_only_at_a_terminal(leafturn, program, demo, tmp_path):
    locked = write_locked_pdf(tmp_path / "locked.pdf", open_document(demo.score).render(0, 1600), "sesame")
    assert_refused(leafturn("prepare", locked), "locked.pdf is locked")
    ours, theirs = pytest.importorskip("pty", exc_type=ImportError).openpty()
    with subprocess.Popen(
        [program, "prepare", locked], stdin=theirs, stdout=subprocess.PIPE, stderr=theirs, start_new_session=True
    ) as child:
        assert b"Password" in os.read(ours, 200)
        os.write(ours, b"sesame\n")
        assert b"Ready: 1 page" in child.communicate(timeout=100)[0]


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals between processes")
@pytest.mark.parametrize("request_to_end", [signal.SIGINT, signal.SIGTERM])
def test_ctrl_c_leaves_no_traceback_and_no_output(program, demo, demo_sheet, tmp_path, request_to_end):
    with subprocess.Popen([program, "inspect", demo.score], stderr=subprocess.PIPE, text=True) as child:
        wait_for(lambda: list(tmp_path.glob(".*.pdf")), "the first page to be written")
        child.send_signal(request_to_end)
        assert (child.communicate(timeout=60)[1], child.returncode) == ("leafturn: interrupted.\n", 130)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "library",
    [
        "try: signal.raise_signal(2)\n    except KeyboardInterrupt: raise ImportError",
        "type('Dying', (), {'__del__': lambda _: signal.raise_signal(2)})(); time.sleep(50); print('went on')",
        "try: signal.raise_signal(2)\n    except BaseException: time.sleep(50); print('went on')",
    ],
    ids=["turned into another error", "raised in a destructor", "swallowed"],
)
def test_ctrl_c_gets_through_any_library(library):
    code = f"""import signal, sys, time
from leafturn.ui import cli
def build_parser():
    {library}
cli.build_parser = build_parser
sys.exit(cli.main())"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (130, "", "leafturn: interrupted.\n")


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_ctrl_c_while_workers_start(program, demo, demo_midi):
    shutil.copy(Path(write_case(demo.score, demo_midi), "a.json"), "cases/b.json")
    command = [program, "evaluate", "cases", "--jobs", "2"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, start_new_session=True) as child:
        children = Path(f"/proc/{child.pid}/task/{child.pid}/children")
        wait_for(lambda: len(children.read_text().split()) > 2, "the workers")
        time.sleep(0.2)
        os.killpg(child.pid, signal.SIGINT)
        assert (child.communicate(timeout=60)[1], child.returncode) == ("leafturn: interrupted.\n", 130)


def test_a_reading_that_is_killed_goes_on_where_it_was(program, demo, demo_sheet, tmp_path, monkeypatch):
    monkeypatch.setenv("LEAFTURN_CACHE", str(tmp_path / "cache"))
    Image.new("L", (700, 1000), 255).save("blank.png")
    open_document(demo.score).render(0, 1600).save("page.png")
    pages = ["blank.png", *["page.png"] * 8]
    with subprocess.Popen([program, "prepare", *pages]) as child:
        wait_for(lambda: list(tmp_path.glob("cache/pages/**/page1.npz")), "two pages")
        child.kill()
    reports = []
    sheet = read_sheet(pages, progress=lambda done, _: reports.append(done))
    assert reports[0] >= 2
    assert np.bincount(sheet.strips["page"]).tolist() == [0, *[int((demo_sheet.strips["page"] == 0).sum())] * 8]
