// What the server sends. The Go types of the same names say what each field means.

/**
 * @typedef {any} Json Part of a graph, which may be anything until it has been checked.
 * @typedef {(string | number)[]} Path
 *
 * @typedef {{name: string, help?: string, required?: boolean, unsupported?: string}} Option
 * @typedef {{kind: string, help: string, options: Option[]}} KindInfo
 * @typedef {{op: string, words: string, operand: 'none' | 'one' | 'list', ordered?: boolean}} OpInfo
 * @typedef {{options: Option[], kinds: KindInfo[], operators: Record<string, OpInfo[]>,
 *   maxDepth: number, maxTerms: number, maxBound: number}} Catalog
 *
 * @typedef {{path: string[], to?: string}} Move
 * @typedef {{path: Path, from: string, to: string, stage: 'typed' | 'complete' | 'sent'}} Naming The page's own: a name on its way into the graph.
 * @typedef {{base: string, moves?: Move[], revision: string, graph: Json}} Work
 * @typedef {{id: string, stored?: string, work: Work, continues?: string[], aside?: boolean}} Draft
 * @typedef {{name: string, saved?: Work, unreadable?: string, drafts: Draft[]}} Opened
 * @typedef {{path: string, step: string, severity: 'error' | 'warning', message: string}} Problem
 * @typedef {{path: string, from: string, label: string, words: string, count?: string}} RouteView
 * @typedef {{name: string, type: string, values?: Json[], item?: FieldView}} FieldView
 * @typedef {{text: string, problems?: Problem[], runnable: boolean, diagram: string, routes?: RouteView[],
 *   step: string, fields?: FieldView[], readsAs?: Record<string, string>}} Checked
 *
 * @typedef {{steps?: string[], edges?: string[]}} Trail
 * @typedef {{status: string, words: string, trail: Trail}} OutcomeView
 * @typedef {{name: string, holds: string, status: string, reason?: string, trail?: Trail}} VerdictView
 * @typedef {{complete: boolean, summary: string, gaps?: string[], ends?: OutcomeView[], setbacks?: OutcomeView[],
 *   allSetbacks: number, unreachable?: string[], untaken?: string[], invariants?: VerdictView[]}} Found
 *
 * @typedef {{id: string, status: string, ended: boolean, outcome?: string, started?: string, props?: string[]}} RunSummary
 * @typedef {{runs?: RunSummary[], workDir: string, noLive?: string}} RunList
 * @typedef {{name: string, note: string}} Decision
 * @typedef {{seq: number, kind: string, message: string, conversation?: string,
 *   offered?: Decision[], withheld?: Decision[]}} Question
 * @typedef {{kind: string, title: string, outcome?: string, words?: string, bound?: string,
 *   request?: string, response?: string, withheld?: string[]}} RunEvent
 * @typedef {RunSummary & {words: string, workDir?: string, caveat?: string, fault?: string, automationStopped: boolean,
 *   question: Question | null, example?: string, events?: RunEvent[], diagram: string, trail: Trail}} RunView
 */
export {};
