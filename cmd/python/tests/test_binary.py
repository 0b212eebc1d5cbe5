"""Finding the command, its messages, and interrupts."""

import os
import signal
import tempfile
import threading
from pathlib import Path

import pandas as pd
import pytest
from graphs import planted

import ballast
from ballast import binary

NODES, EDGES, _ = planted()


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    folder = tmp_path / "scratch"
    folder.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    return folder


def stand_in(folder, monkeypatch, script):
    path = folder / "program"
    path.write_text(script)
    path.chmod(0o755)
    monkeypatch.setenv("BALLAST", str(path))


def test_the_variable_comes_before_the_carried_command_and_that_before_the_path(command, tmp_path, monkeypatch):
    monkeypatch.delenv("BALLAST")
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(binary, "_CARRIED", tmp_path / "carried")
    with pytest.raises(ballast.BallastError, match="not on the path.*go install"):
        ballast.train(NODES, EDGES)
    (tmp_path / "ballast").symlink_to(os.path.abspath(command))
    assert binary.find() == str(tmp_path / "ballast")
    (tmp_path / "carried").symlink_to(os.path.abspath(command))
    assert binary.find() == str(tmp_path / "carried")
    monkeypatch.setenv("BALLAST", str(tmp_path / "absent"))
    with pytest.raises(ballast.BallastError, match="absent', which is no program"):
        binary.find()


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("#!/bin/sh\necho other 1.0\n", "is not the ballast command"),
        ("#!/bin/sh\necho 'ballast v0.1 (go1.26, linux/amd64)'\n", "ballast v0.1 .* is too old"),
        ("for another processor", "cannot be run"),
        ("#!/bin/sh\n[ $1 = train ] && kill -KILL $$\necho 'ballast v9 (go) --max-error'\n", "ended by signal 9"),
    ],
)
def test_a_binary_that_will_not_do(script, message, tmp_path, monkeypatch):
    stand_in(tmp_path, monkeypatch, script)
    with pytest.raises(ballast.BallastError, match=message):
        ballast.train(NODES, EDGES)


def test_errors_have_the_commands_words(scratch):
    with pytest.raises(ballast.BallastError, match="^nodes.parquet.*absent") as caught:
        ballast.train(NODES, EDGES, label="absent")
    assert caught.value.status == 1
    with pytest.raises(ballast.BallastError, match="did you mean --no-tune") as caught:
        ballast.train(NODES, EDGES, no_tunes=True)
    assert caught.value.status == 2
    assert not list(scratch.iterdir())


def test_tables_that_cannot_be_written():
    with pytest.raises(ballast.BallastError, match="^nodes cannot be written.*column 'mixed'"):
        ballast.train(NODES.assign(mixed=[1, "a"] * (len(NODES) // 2)), EDGES)
    with pytest.raises(ballast.BallastError, match="column 'band'"):
        ballast.train(NODES.assign(band=pd.cut(NODES["x0"], 3)), EDGES)
    with pytest.raises(TypeError, match="label takes a column's name"):
        ballast.train(NODES, EDGES, label=NODES["label"])
    with pytest.raises(TypeError, match="give a table of source and target"):
        ballast.train(NODES, EDGES.to_numpy())


def test_damaged_models(tmp_path):
    content = ballast.train(NODES, EDGES, no_tune=True).content
    for damaged in b"", b"id,label\n1,2\n", content[:100]:
        (tmp_path / "m").write_bytes(damaged)
        with pytest.raises(ballast.BallastError, match="not a Ballast model"):
            ballast.load(tmp_path / "m")
    with pytest.raises(ballast.BallastError, match="checksum"):
        ballast.Model(content.replace(b"x0", b"x9")).predict(NODES, EDGES)


def test_a_warning_comes_once_and_points_to_the_caller(capsys):
    with pytest.warns(ballast.BallastWarning) as caught:
        ballast.train(NODES, EDGES.iloc[:0], no_tune=True, quiet=True)
    assert [warning.filename for warning in caught if "no edges" in str(warning.message)] == [__file__]
    assert capsys.readouterr().err == ""


def test_notes_are_passed_on(capsys):
    ballast.train(NODES.assign(token=NODES["id"].map("t{:x}z".format)), EDGES, no_tune=True)
    assert [line for line in capsys.readouterr().err.splitlines() if line.startswith("note: ") and "token" in line]


def test_an_interrupt_stops_the_child(command, scratch, tmp_path, monkeypatch):
    """The signal goes to Python alone, as a notebook's may. The command is waiting on a pipe, and would never end."""
    stand_in(tmp_path, monkeypatch, f'#!/bin/sh\necho $$ > "{tmp_path}/pid"\nexec "{command}" "$@"\n')
    pipe = tmp_path / "edges.csv"
    os.mkfifo(pipe)
    opened = []

    def interrupt():
        opened.append(pipe.open("w"))  # returns once the command is reading
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job starts with it ignored
    threading.Thread(target=interrupt, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        ballast.train(NODES, pipe)
    signal.signal(signal.SIGINT, earlier)
    with pytest.raises(ProcessLookupError):
        os.kill(int(Path(tmp_path, "pid").read_text()), 0)
    opened[0].close()
    assert not list(scratch.iterdir())
