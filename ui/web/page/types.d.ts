// The snapshot as it arrives. ui/controller/snapshot.py says what each field means, and ui/web/wire.py how it is sent.

export type Command = { kind: string; id: string };
export type Picture = string;

export type Box = { left: number; top: number; width: number; height: number };
export type Slice = { left: number; right: number; top: number; bottom: number; drop: number };
export type PageSize = { page: number; height: number; spread: number; slices: Slice[]; token: string };
export type Band = {
  page: number;
  top: number;
  bottom: number;
  left: number;
  right: number;
  side: number;
  inset: boolean;
};
export type ShownBand = { band: Band; size: PageSize; page: Box; shown: Box };

export type Button = {
  label: string;
  command: Command;
  icon: string;
  on: boolean;
  main: boolean;
  warning: boolean;
  useful: boolean;
  colour: string;
  dot: number;
};

export type Row = {
  label: string;
  command: Command | null;
  value: string;
  icon: string;
  detail: string;
  number: number | null;
  on: boolean | null;
  chosen: boolean;
  cover: Picture | null;
  picture: Picture | null;
  buttons: Button[];
  heading: boolean;
};

export type Menu = {
  kind: "Menu";
  title: string;
  rows: Row[];
  back: Command | null;
  buttons: Button[];
  tiles: boolean;
};
export type Prompt = { kind: "Prompt"; title: string; text: string; hint: string; digits: boolean; secret: boolean };
export type Panel = Menu | Prompt;

export type Status = { text: string; warning: boolean; lit: boolean; level: number | null };
export type Cursor = { box: Box; bar: number; state: string; echoes: Box[] };
export type Sign = { box: Box; label: string; after: boolean };
export type Seam = { box: Box; page_above: number; page_below: number; goes_on: boolean };
export type Frame = { box: Box; label: string };

export type Music = {
  bands: ShownBand[];
  seams: Seam[];
  ahead: PageSize[];
  inset: Frame | null;
  cursor: Cursor | null;
  signs: Sign[];
  loop: Box[];
  layers: InkLayer[];
  ink_ahead: Ink[];
};

/** `whole` is all of it, to be handed back. */
export type Paper = { key: string; size: PageSize; space: number; shown: Box; whole: string };
/** `size` is the token of its page's. */
export type Ink = { token: string; size: string };
export type InkLayer = { paper: Paper; left: number; top: number; ink: Ink | null };
export type Nib = { tool: string; colour: number; grade: number; finger: number };
export type PencilBar = {
  nib: Nib;
  colour: string;
  spaces: number;
  tools: Button[];
  options: Button[];
  others: Button[];
  notice: string;
};

export type Cover = {
  title: string;
  detail: string;
  picture: Picture | null;
  command: Command;
  more: Button | null;
  badge: string;
  warning: boolean;
  stacked: boolean;
  number: number | null;
};

export type Empty = { icon: string; title: string; text: string; buttons: Button[] };

export type Shelf = {
  tabs: Button[];
  query: string;
  search_hint: string;
  buttons: Button[];
  heading: string;
  tags: Button[];
  arranging: Button[];
  covers: Cover[];
  empty: Empty | null;
  listing: string;
};

export type Progress = { text: string; remaining: string; share: number };

export type LibrarySnapshot = {
  kind: "LibrarySnapshot";
  shelf: Shelf;
  status: Status;
  progress: Progress | null;
  buttons: Button[];
  notice: string;
  chosen: number | null;
};

export type ScoreSnapshot = {
  kind: "ScoreSnapshot";
  music: Music;
  status: Status;
  title: string;
  page_label: string;
  buttons: Button[];
  buttons_shown: boolean;
  offer: Button | null;
  pencil: PencilBar | null;
};

export type ReviewSnapshot = { kind: "ReviewSnapshot"; music: Music; status: Status; buttons: Button[] };
export type Scene = LibrarySnapshot | ScoreSnapshot | ReviewSnapshot;

export type Snapshot = {
  title: string;
  scene: Scene;
  panel: Panel | null;
  night: boolean;
  full_screen: boolean;
  awake: boolean;
  written: string;
};

// From ui/web/link.py.

export type State = { snapshot: Snapshot; edition: string; link: string; leafing: number };
export type Glide = { left: number; right: number; drop: number };
export type Opening = { bands: ShownBand[]; label: string; layers: InkLayer[] };
export type Leafing = { edition: string; views: Opening[]; keys: Record<string, number> };

// From ui/web/pencil.py. A figure is filled if it has no width.

export type Figure = { colour: string; width: number; outline: string };
export type Figures = { width: number; height: number; highlights: Figure[]; others: Figure[] };

// The page's own.

/** A gesture with the pencil, and the colour and size at which it shows until the computer has drawn it. */
export type Written = {
  id: string;
  paper: Paper;
  nib: Nib;
  points: [number, number][];
  joins: boolean;
  colour: string;
  size: number;
};

/** One of ui/web/messages.py. */
export type Message = { kind: string } & Record<string, unknown>;

/** What is on the music's canvas. All lengths are in its pixels. */
export type View = {
  snapshot: Snapshot;
  /** While the network is down, it has the bands that were turned to, and nothing else. */
  music: Music;
  edition: string;
  /** The height of text. */
  unit: number;
};

export type Layer = {
  /** The music is painted again whenever one of these is another object. */
  inputs(snapshot: Snapshot): unknown[];
  paint(context: CanvasRenderingContext2D, view: View): void;
};
