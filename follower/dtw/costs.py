"""What each way of explaining a played note costs, in nats: about minus the log of its chance."""

from typing import NamedTuple


class Costs(NamedTuple):
    # A played note against a printed head
    doubtful_head: float = 0.7  # times -log of the chance that the head is there and struck
    semitone: float = 3.2  # a misread accidental, or a slip
    tone: float = 4.2
    misread_register: float = 5.0  # a clef or an 8va was misread, and stays so
    in_misread_register: float = 0.4
    register_restored: float = 1.0
    resting_hand: float = 2.0  # the head belongs to a hand that has not been playing
    # Notes that no head explains
    extra: float = 5.5
    struck_again: float = 3.2
    tremolo: float = 1.3
    neighbour: float = 4.8  # beside a head, as in an ornament that was not read
    ornament: float = 1.0
    alternation: float = 1.8  # a trill or tremolo goes on
    ghost: float = 0.3  # a transcriber's faintest onset
    certainty: float = 2.0  # times -log of the chance that it heard a ghost
    late: float = 1.5  # it belongs to the column before
    # Heads that no note explains
    missed: float = 1.1
    skipped_column: float = 0.8
    unheard_register: float = 0.1  # the share of `missed` for keys beyond those lately played
    hand_memory: float = 0.1  # how fast a hand counts as resting, or as playing again
    # Time
    spread_chord: float = 2.0
    overstay: float = 1.0
    hurried: float = 4.0
    off_tempo: float = 0.6
    tempo_spread: float = 0.6
    tempo_memory: float = 0.2
    least_gap: float = 1.5  # staff spaces: beyond these, the room after a column says nothing of its length
    most_gap: float = 14.0
    # Order
    written_jump: float = 0.7
    written_jump_again: float = 5.0
    first_ending_again: float = 2.0
    leap: float = 16.25
    pause_bonus: float = 6.5
    leap_distance: float = 1.0  # times the log of the distance
    leap_forward: float = 1.0
    leap_mid_bar: float = 2.0
    leap_to_familiar: float = 3.4  # in place of the distance
    leap_to_shown: float = 2.0  # a bonus, on a page that the player turned to
    start_elsewhere: float = 12.0  # than at the opening of a piece
    # Between two printings of a passage
    forgetting: float = 0.045  # the share, at each note, of the luck in reading that one has had over the other
    loyalty: float = 5.0  # the most that is given back to the printing that the cursor has left
    most_forgiven: float = 8.0
    # A note of music that is not on these pages
    elsewhere: float = 1.9
    warming_up: float = 3.0
    good_fit: float = 1.0  # a note that costs less opens no new windows
    beam: float = 24.0
