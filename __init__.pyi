from .follower.position import Follower as Follower
from .follower.position import Position as Position
from .follower.position import State as State
from .follower.stand import Stand as Stand
from .follower.stand import replay as replay
from .models.errors import LeafturnError as LeafturnError
from .models.performance import Note as Note
from .models.performance import Performance as Performance
from .models.sheet import Sheet as Sheet
from .offline.alignment.align import Alignment as Alignment
from .offline.alignment.align import WrongPieceError as WrongPieceError
from .offline.alignment.align import align as align
from .offline.evaluation.cases import read_cases as read_cases
from .offline.evaluation.runs import evaluate as evaluate
from .offline.evaluation.runs import summary as summary
from .offline.finding.takes import Passage as Passage
from .offline.finding.takes import find as find
from .offline.notes.align import NoteAlignment as NoteAlignment
from .offline.notes.align import align_notes as align_notes
from .offline.performances.reading import read_performance as read_performance
from .offline.scores.opening import open_document as open_document
from .offline.scores.reading import read_sheet as read_sheet

__version__: str
