"""What each way of explaining a played note costs, in nats: about minus the log of its chance."""

from typing import NamedTuple

import numpy as np

from ...models.sheet import Table

IMPOSSIBLE = 999.0


class Costs(NamedTuple):
    # A played note against a printed head
    doubtful_head: float = 0.7  # times -log of the chance that the head is there and struck
    semitone: float = 3.2  # a misread accidental, or a slip
    tone: float = 4.2
    resting_hand: float = 2.0  # the head belongs to a hand that has not been playing

    # A misreading that lasts: paid for once, and then a little at each note that it alters
    misread_clef: float = 5.0  # or a missed octave line
    in_misread_clef: float = 0.4
    clef_restored: float = 1.0
    other_octave: float = 2.0  # in place of `misread_clef`: a tune is played an octave up, or an octave line is ignored
    in_other_octave: float = 0.1
    learning_evidence: float = 12.0  # from which a misread clef is remembered for later passes
    misread_key: float = 3.2
    in_misread_key: float = 0.4
    key_refined: float = 1.5  # it is out by one more accidental than it seemed

    # Notes that no head explains
    extra: float = 5.5
    struck_again: float = 3.2
    tremolo: float = 1.3  # or a key of a duet's other player
    neighbour: float = 4.8  # beside a head, as in an ornament that was not read
    ornament: float = 1.0
    alternation: float = 1.8  # a trill or a tremolo goes on
    late: float = 1.5  # it belongs to the column before
    late_extra: float = 1.0  # the same, for a note that takes no head there
    unfinished: float = 0.1  # times what is overdue: an extra note is less likely within a chord than after it

    # A lead sheet's tune, over any accompaniment
    under_tune: float = 2.5  # a note of the accompaniment
    tune_key: float = 1.2  # more, times -log of the share of that key's strikes that have been accompaniment
    over_tune: float = 1.0  # more, for a fill above the tune
    tune_overdue: float = 2.0  # more, for each printed length that the tune's next note is late
    refund: float = 0.5  # the share of those three that is given back if the tune comes on top in the same chord
    covered_tune: float = 3.5  # the tune is not the top of its chord
    tune_weight: float = 3.0  # how much more a head is missed, since any accompaniment might stand in for the next
    tune_leap: float = 5.0  # a bonus for a leap, since so few of the notes can speak for it
    accompanied: float = 0.07  # the evidence that a note of the accompaniment takes away,
    unlikely_accompaniment: float = 0.5  # and more for each nat that it costs beyond `under_tune`

    # A transcriber's doubt
    false_onset: float = 3.1  # dismissing an onset that is as likely true as false
    certainty: float = 1.0  # times the log of its odds
    partial: float = 0.1  # a bonus for that, if it lies on a partial of a printed note
    unheard: float = 0.8  # the share of `missed` for a head that may only have gone unheard
    faint: float = 0.4  # the certainty below which an onset is no sign of playing, unless the page expects it
    clear: float = 0.9  # and that from which it shows which keys are being played

    # Heads that no note explains
    missed: float = 1.1
    missed_together: float = 0.5  # the share of `missed` for each further head of a column
    skipped_column: float = 0.8
    silent_column: float = 0.01  # skipping one that has nothing to strike
    out_of_range: float = 0.1  # the share of `missed` for keys beyond those lately played
    counted_rest: float = 0.9  # how much less of that, where the player has waited through their rest
    hand_memory: float = 0.1  # how fast a hand counts as resting; it counts as playing again twice as fast

    # Time
    spread_chord: float = 2.0
    overstay: float = 1.0  # for each printed length that a column has lasted
    hurried: float = 4.0  # the next column comes as if it were the same chord
    hurried_grace: float = 0.3  # the share of that after a grace note
    off_tempo: float = 0.7
    tempo_spread: float = 0.6
    tempo_memory: float = 0.2
    least_gap: float = 1.5  # staff spaces: beyond these, the room after a column says nothing of its length
    most_gap: float = 14.0

    # Written jumps
    written_jump: float = 0.7
    written_jump_again: float = 5.0  # on a pass on which it is not due
    first_ending_again: float = 2.0
    leaving_loop: float = 5.0  # going straight on at the end of a loop that the player marked
    over_unread: float = 10.0  # going straight on, as if a page that could not be read held no music
    doubtful_ending: float = 0.5  # times -log of its confidence, once its repeat has been taken

    # Leaps, which are not written
    leap: float = 15.0
    leap_misfit: float = 2.0  # times what a note has lately cost: the more slips, the less one says for a leap
    habit_bonus: float = 11.0  # for a player who keeps restarting
    pause_bonus: float = 6.5
    least_leap: float = 3.0  # whatever the bonuses, going on is likelier than any one leap
    pause_factor: float = 2.0  # a pause begins at this many usual silences,
    pause_margin: float = 0.2  # and these seconds more,
    full_pause: float = 1.0  # and is a whole one after these further seconds
    leap_distance: float = 1.9  # times the log of the distance
    leap_forward: float = 1.0
    leap_mid_bar: float = 2.7
    leap_to_familiar: float = 3.4  # in place of the distance
    familiarity_bonus: float = 2.0
    opening_familiarity: float = 0.6  # against 1 for a marked loop
    opening_after_break: float = 1.2  # more of it: who has stopped for long mostly takes it from the top
    hint_bonus: float = 2.0  # where the player has turned or pointed to
    against_hint: float = 8.0  # the least that it costs to begin elsewhere
    start_elsewhere: float = 12.0  # than at the opening of a piece
    start_distance: float = 0.3  # the share of `leap_distance`, from the front of the book
    good_fit: float = 2.0  # a note that costs less sets off no search

    # Between two printings of a passage
    forgetting: float = 0.045  # the share, at each note, of the luck in reading that one has had over the other
    loyalty: float = 5.0  # the most that is given back to the printing that the cursor has left
    most_forgiven: float = 4.0  # of a greater lead, which is more than luck, only this much counts for that share

    # A note of music that is not on these pages
    elsewhere: float = 2.4
    commonplace: float = 1.4  # the same, for a note that any music might have next
    warming_up: float = 3.0  # before the player has begun
    first_evidence: float = 3.0  # before a microphone moves the cursor at all
    enough_evidence: float = 6.5  # at which a path is as likely as such music
    settling_evidence: float = 12.0  # from which the view may go to it
    habit_settling: float = 5.0  # less of it, for a player who keeps restarting
    lost_note: float = 0.5  # how much more of each is wanted for every recent note that fitted nowhere

    # The cursor
    overdue: float = 1.0  # the share of `missed` that it counts already, for a chord that stays unfinished
    steadiness: float = 3.5  # by which a far window must be better before the cursor goes there
    twin_steadiness: float = 10.0  # the same, where both have fitted for long

    beam: float = 24.0  # a hypothesis that costs this much more than the best is dropped,
    local_beam: float = 12.0  # or this much, if it has made the same jumps and leaps and only differs in the last notes

    def table(self) -> Table:
        """As a table of one row, for compiled code."""
        return np.array([tuple(self)], [(name, "f8") for name in self._fields])
