/** The types of what the server sends. */

/**
 * @typedef {{id: string, name: string, registered?: boolean}} Person
 * @typedef {{
 *   id: string, name: string, description: string, capacity: number, color: string | null,
 *   icon: string | null,
 * }} Character
 * @typedef {"waiting" | "playing" | "finished"} Phase
 * @typedef {Person & {
 *   seat: number, connected: boolean, character: string | null, ready: boolean, bot?: boolean,
 *   team?: number,
 * }} TakenSeat
 * @typedef {{
 *   winners: number[], reason: "finished" | "forfeit" | "void", places?: Record<number, number>,
 *   scores?: Record<number, number>, teams?: number[][],
 * }} Result
 * @typedef {{
 *   code: string, game: string, phase: Phase, seats: TakenSeat[], result: Result | null,
 *   series: {matches: number, wins: Record<number, number>, draws: number, capped?: boolean},
 *   host: string | null,
 *   private: boolean, ranked: boolean, needs: number, capacity: number, options: any,
 *   match: string | null, spectators: number, you: number | null, last_id: number,
 * }} Room
 * @typedef {{
 *   v: number, view: any, tick?: number | null, time?: number | null, last_id?: number | null,
 * }} State
 * @typedef {{name: string, data: any}} GameEvent
 * @typedef {{from: Person, text: string, room: string | null, at: number}} Chat
 * @typedef {{
 *   code: string, game: string, phase: Phase, host: string, players: number, capacity: number,
 *   joinable: boolean, watchable: boolean,
 * }} Listing
 * @typedef {{code: string | null, members: Person[]}} Party
 * @typedef {{match: string, changes: {id: string, before: number, after: number}[]}} Rated
 * @typedef {{
 *   welcome: {player: Person, token: string},
 *   room: Room,
 *   state: State,
 *   event: GameEvent,
 *   chat: Chat,
 *   typing: {from: Person, typing: boolean, room: string | null},
 *   left: {code: string, reason: string, message: string},
 *   refused: {request: string, error: string, message: string},
 *   goodbye: {reason: string, message: string},
 *   presence: {online: number, joined: Person[], left: Person[]},
 *   listings: {opened: Listing[], changed: Listing[], closed: string[]},
 *   queued: {game: string | null, ranked: boolean},
 *   party: Party,
 *   rated: Rated,
 * }} ServerEvents
 */

export {};
