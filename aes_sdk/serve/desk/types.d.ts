// Types for `tsc`. The answers are those of /openapi.json, with the fields that the desk reads.

declare const Vue: typeof import("vue");

type Child = import("vue").VNode | string | number | boolean | null | undefined | Child[];
type ControlEvent = DragEvent & KeyboardEvent & { target: HTMLInputElement };
type Props = { [name: string]: unknown; [handler: `on${string}`]: (event: ControlEvent) => unknown };
type Mark = number | string | null;
type Route = { id: string | null; screen: string; number: number };
type Change = { marks?: Mark[]; how?: Status; comment?: string; dismissed?: number[] };
type Unsent = { id: string; number: number; body: Change & { version: number } };
type FormLine = { id?: string; name: string; weight: number; kind: string; min: number; max: number; step: number; levels: string };
type MarkChange = { id: string; name: string; criterion: string; before: Mark; after: Mark };
type Status = "graded" | "changed" | "accepted" | "draft" | "concern" | "review" | "waiting" | "unreadable" | "blank" | "set_aside";

interface Line { id: string; name: string; weight: number; scale: string; min: number; max: number; step: number; levels: string[]; level_ids: string[] }
interface Settings { version: number; title: string; rubric: Line[]; assignment: string | null; template: string | null; words: (number | null)[] | null; learns_from: string[] }
interface Agreement { graded: number; summary: string; reliable: boolean; levelled_off: boolean; qwk: number | null; warnings: string[] }
interface Progress { state: "ready" | "working" | "failed"; done: number; total: number }
interface ConcernPassage { reason: string; text: string; hidden: boolean }
interface Concerns { essays: number; unread: number }
interface Bar { label: string; graded: number; review: number; plain: number; total: number }
interface Fault { kind: string; essays: number }
interface WordFault { written: string; suggestion: string; essays: number }
interface Faults { essays: number; mistakes: Fault[]; words: WordFault[]; missing: Fault[] }
interface ClassStudent { number: number; id: string; name: string }
interface ClassSummary { id: string; created: string; settings: Settings; essay_count: number; agreement: Agreement | null }
interface Class extends ClassSummary {
  version: number; essays: EssayRow[]; students: ClassStudent[]; notes: string[]; notices: string[]; progress: Progress; step: number;
  distribution: Bar[]; faults: Faults | null; downloads: string[]; files: Record<string, string>; assignments: string[];
}
interface Joined extends Class { added: number }
interface EssayRow {
  number: number; version: number; student: number; hand_in: number; id: string; name: string; file: string; status: Status; note: string | null;
  marks: Mark[]; score: string | null; confidence: number | null; reasons: string[]; concerns: ConcernPassage[]; copies: string[];
}
interface Piece { text: string; left_out: string | null; part: string | null; opens_part: boolean; concern: string | null; mistake: string | null; start: number | null; suggestion: string | null }
interface Essay extends EssayRow {
  pieces: Piece[]; draft_marks: Mark[] | null; comment: string; comment_is_settled: boolean; dismissed: number[];
  words: number; ignored: string[]; mean: number | null; factors: Record<string, number>;
}
interface Sent { id: string; name: string; essay: number | null; grade: string }
interface Left { id: string; name: string; essay: number | null; reason: string; code: string }
interface DownloadCheck { version: number; students: number; sent: Sent[]; left: Left[]; remarks: string[]; problem: string | null }
