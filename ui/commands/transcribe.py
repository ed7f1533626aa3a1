"""`leafturn transcribe`."""

from argparse import Namespace

from ...offline import LeafturnError
from ...offline.exports.midi import write_notes
from ...offline.files import refuse_overwriting
from ...offline.performance import is_midi
from ...offline.transcription import transcribe
from ..terminal import counted


def run(options: Namespace) -> None:
    if is_midi(options.sound):
        raise LeafturnError(f"{options.sound} is MIDI already. Give a recording.")
    refuse_overwriting([options.output], [options.sound])
    heard = transcribe(options.sound).surely_played()
    notes = [(n.time, end, n.pitch, n.velocity) for n, end in zip(heard.notes, heard.releases)]
    if not notes:
        raise LeafturnError(f"{options.sound}: no piano was heard. Check that the recording worked.")
    write_notes(options.output, notes)
    print(f"Wrote {counted(len(notes), 'note')} to {options.output}.")
