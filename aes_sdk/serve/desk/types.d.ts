// Types for `tsc`. The answers are those of /openapi.json, with the fields that the desk reads.

declare const Vue: typeof import("vue");

type Child = import("vue").VNode | string | number | boolean | null | undefined | Child[];
type ControlEvent = DragEvent & KeyboardEvent & { target: HTMLInputElement };
type Props = { [name: string]: unknown; [handler: `on${string}`]: (event: ControlEvent) => unknown };
type Mark = number | string | null;
type Route = { id: string | null; screen: string; number: number };
type Change = { marks?: Mark[]; how?: Status; comment?: string; dismissed?: number[]; notes?: Note[] };
type Unsent = { id: string; number: number; body: Change & { version: number } };
type Passage = { start: number; end: number };
type Run = Piece & { at: number; end: number };
type Typed = number | string; // What a field for a number holds.
type Cell = { id?: string; name: string; points: Typed; text: string };
type Row = { id?: string; name: string; weight: Typed; step: Typed; cells: Cell[] };
type Grid = {
  kind: "points" | "levels" | "criteria"; range: { min: Typed; max: Typed; step: Typed }; scores: Row; levels: Row;
  rows: Row[]; outOf: Typed; ownLevels: boolean; renamed: Record<string, boolean>;
};
type Task = { assignment: string; template: string; fewest: Typed; most: Typed; answer: string; arePoints: boolean; sources: string[] };
type MarkChange = { id: string; name: string; criterion: string; before: Mark; after: Mark; worth_before: string; worth_after: string | null };
type Status = "graded" | "changed" | "accepted" | "draft" | "concern" | "review" | "waiting" | "unreadable" | "blank" | "set_aside";

interface Line { id: string; name: string; weight: number; scale: string; min: number; max: number; step: number; levels: string[]; level_ids: string[]; points: number[]; descriptions: Record<string, string> }
interface Settings { version: number; title: string; rubric: Line[]; assignment: string | null; template: string | null; words: (number | null)[] | null; learns_from: string[]; answer: string | string[] | null; source: string[] }
interface Agreement { graded: number; summary: string; reliable: boolean; levelled_off: boolean; qwk: number | null; warnings: string[] }
interface Progress { state: "ready" | "working" | "failed"; stage: "grades" | "feedback"; done: number; total: number }
interface ConcernPassage { reason: string; text: string; hidden: boolean }
interface Concerns { essays: number; unread: number }
interface Bar { label: string; graded: number; review: number; plain: number; total: number }
interface Fault { kind: string; essays: number }
interface WordFault { written: string; suggestion: string; essays: number }
interface Faults { essays: number; rules: Fault[]; words: WordFault[]; missing: Fault[] }
interface ClassStudent { number: number; id: string; name: string; unmatched: boolean }
interface ClassSummary { id: string; created: string; settings: Settings; essay_count: number; agreement: Agreement | null }
interface Class extends ClassSummary {
  version: number; essays: EssayRow[]; students: ClassStudent[]; notes: string[]; notices: string[]; progress: Progress; step: number;
  distribution: Bar[]; faults: Faults | null; downloads: string[]; files: Record<string, string>; assignments: string[]; levels: string[];
  rule_names: Record<string, string>; rules_off: string[];
}
interface Joined extends Class { added: number }
interface EssayRow {
  number: number; version: number; student: number; hand_in: number; id: string; name: string; came_as: string; status: Status; note: string | null;
  marks: Mark[]; score: string | null; confidence: number | null; likely: string[] | null; reasons: string[]; concerns: ConcernPassage[]; copies: string[];
}
interface Piece { text: string; left_out: string | null; part: string | null; opens_part: boolean; concern: string | null; mistake: string | null; start: number | null; shown: [string, string | null] | null; rule: string | null; explanation: string | null }
interface Note extends Passage { text: string }
interface Point { text: string; made: boolean; passage: string | null }
interface Standing { description: string | null; next_level: string | null; passages: string[] }
interface Revision { noticed: string[]; mended: number; new_mistakes: number; moved: Record<string, number> }
interface Essay extends EssayRow {
  pieces: Piece[]; draft_marks: Mark[] | null; comment: string; comment_is_settled: boolean; dismissed: number[];
  words: number; ignored: string[]; mean: number | null; factors: Record<string, number>;
  notes: Note[]; hidden: string[]; points: Point[]; criteria: Record<string, Standing>; revision: Revision | null;
}
interface Sent { id: string; name: string; essay: number | null; grade: string }
interface Left { id: string; name: string; essay: number | null; reason: string; code: string }
interface DownloadCheck { version: number; students: number; sent: Sent[]; left: Left[]; remarks: string[]; problem: string | null }
