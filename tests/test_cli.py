"""Bad input gets one line that names the file, a non-zero exit, and nothing written."""

import json
import os
import pty
import signal
import subprocess
import sys
import time

import pytest
from leafturn.offline import open_document
from locked_pdf import write_locked_pdf
from music import invented_chords, mei, play, save_midi, some_bar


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


def test_a_prepared_score_is_followed_without_torch(demo, demo_sheet, demo_midi):
    code = "import sys; from leafturn.ui.cli import main; main(sys.argv[1:]); sys.exit('torch' in sys.modules)"
    arguments = ["follow", demo.score, "--replay", demo_midi, "--headless"]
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


@pytest.mark.parametrize("damage", ["missing", "empty", "cut off", "mislabelled"])
@pytest.mark.parametrize("kind", [".pdf", ".png", ".mei", ".krn", ".mid", ".wav"])
def test_damaged_files(leafturn, demo, demo_kern, demo_midi, demo_wave, tmp_path, kind, damage):
    open_document(demo.score).render(0, 900).save(tmp_path / "page.png")
    (tmp_path / "score.mei").write_text(mei([some_bar(1)]))
    good = {path.suffix: path for path in (demo.score, demo_kern, demo_midi, demo_wave, *tmp_path.iterdir())}[kind]
    content, bad = good.read_bytes(), tmp_path / f"bad 楽譜{kind}"
    if damage != "missing":
        cut = content[: 30 if kind == ".wav" else len(content) // 4]
        bad.write_bytes({"empty": b"", "cut off": cut, "mislabelled": b"<html>Not found</html>"}[damage])
    files = (demo.score, bad) if kind in (".mid", ".wav") else (bad, demo_midi)
    assert_refused(leafturn("align", *files, "--output", "out.json"), bad.name)
    assert_refused(leafturn("follow", files[0], "--replay", files[1], "--headless", "--trace", "out.json"), bad.name)
    assert not (tmp_path / "out.json").exists()


def test_swapped_and_unrelated_files(leafturn, demo, demo_midi, tmp_path):
    assert_refused(leafturn("align", demo_midi, demo.score), demo.score.name)
    assert_refused(leafturn("follow", demo_midi), "MIDI, which has no pages")
    save_midi(tmp_path / "other.mid", [note for chord in play(invented_chords(200), range(200)) for note in chord])
    assert_refused(leafturn("align", demo.score, "other.mid"), "other.mid", "not of this score")


def test_unknown_ports_devices_and_methods(leafturn, demo, demo_midi, tmp_path):
    assert_refused(leafturn("follow", demo.score, "--midi", "Nonesuch"), "Nonesuch", "leafturn devices")
    assert_refused(leafturn("align", demo.score, demo_midi, "--method", "guess"), "guess", "block")
    open_document(demo.score).render(0, 700).save(tmp_path / "new.png")
    assert_refused(leafturn("prepare", "new.png", "--device", "abacus"), "abacus")


def test_inputs_are_never_overwritten(leafturn, demo, demo_kern, demo_midi, tmp_path):
    before = demo_midi.read_bytes(), demo.score.read_bytes()
    (tmp_path / "link.json").symlink_to(demo_midi)
    assert_refused(leafturn("align", demo.score, demo_midi, "--output", "link.json"), "one of the inputs")
    assert_refused(leafturn("align", demo_kern, demo_midi, "--output", demo_midi), "one of the inputs")
    assert_refused(leafturn("inspect", demo.score, "--output", demo.score), "one of the inputs")
    assert_refused(leafturn("follow", demo.score, "--replay", demo_midi, "--headless", "--trace", demo.score), "inputs")
    assert (demo_midi.read_bytes(), demo.score.read_bytes()) == before


def test_an_output_that_cannot_be_written(leafturn, program, demo, demo_sheet, demo_midi, tmp_path):
    assert_refused(
        leafturn("align", demo.score, demo_midi, "--output", "no/such/out.json"), "Cannot write no/such/out.json"
    )
    (tmp_path / "out.json").write_text("earlier work")
    command = [
        "bash",
        "-c",
        'ulimit -f 4; exec "$@"',
        "-",
        program,
        "align",
        demo.score,
        demo_midi,
        "--output",
        "out.json",
    ]
    done = subprocess.run(command, capture_output=True, text=True, check=False)  # as if the disk were full
    assert_refused((done.returncode, done.stdout, done.stderr), "Cannot write out.json")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("out.json", "earlier work")]


def test_a_password_is_asked_for_only_at_a_terminal(leafturn, program, demo, tmp_path):
    locked = write_locked_pdf(tmp_path / "locked.pdf", open_document(demo.score).render(0, 1600), "sesame")
    assert_refused(leafturn("prepare", locked), "locked.pdf is locked")
    ours, theirs = pty.openpty()
    with subprocess.Popen(
        [program, "prepare", locked], stdin=theirs, stdout=subprocess.PIPE, stderr=theirs, start_new_session=True
    ) as child:
        assert b"Password" in os.read(ours, 200)
        os.write(ours, b"sesame\n")
        assert b"Ready: 1 page" in child.communicate(timeout=100)[0]


def test_ctrl_c_leaves_no_traceback_and_no_output(program, demo, tmp_path, monkeypatch):
    monkeypatch.setenv("LEAFTURN_CACHE", str(tmp_path / "cache"))
    with subprocess.Popen([program, "inspect", demo.score], stderr=subprocess.PIPE, text=True) as child:
        while child.poll() is None and not list(tmp_path.rglob("page0.npz")):
            time.sleep(0.02)
        child.send_signal(signal.SIGINT)
        assert (child.communicate(timeout=60)[1], child.returncode) == ("leafturn: interrupted.\n", 130)
    assert not list(tmp_path.glob("*.pdf"))
