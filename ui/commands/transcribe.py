"""`leafturn transcribe`."""

from argparse import Namespace

from ...models.errors import LeafturnError
from ...offline.exports.midi import midi_of_performance, write_midi
from ...offline.files.kinds import MIDI
from ...offline.performances.midi import is_midi
from ...offline.performances.transcription import transcribe
from ..outputs import check_outputs
from ..terminal import tell
from ..wording import counted


def run(options: Namespace) -> None:
    if is_midi(options.sound):
        raise LeafturnError(f"{options.sound} is MIDI already. Give a recording.")
    check_outputs([options.output], [options.sound], MIDI, force=options.force)
    heard = transcribe(options.sound).surely_played()
    if not heard.notes:
        raise LeafturnError(f"{options.sound}: no piano was heard. Check that the recording worked.")
    write_midi(options.output, midi_of_performance(heard))
    tell(f"Wrote {counted(len(heard.notes), 'note')} to {options.output}.")
