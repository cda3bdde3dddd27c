import type * as vscode from 'vscode';
import type { UserMessage } from '../../shared/agent/agent';
import type { Entry } from '../../shared/protocol/entry';
import type { PermissionMode } from '../../shared/protocol/outcome';
import type { Answer, Prompt } from '../../shared/protocol/prompts';

export interface SessionPlace {
  sessionId: string;
  root: string;
}

export interface Queued {
  id: number;
  text: string;
  images: number;
}

export interface ModelsOfRun {
  inUse: string;
  /** One that has been chosen since, and comes with the next run. */
  next: string | undefined;
}

export type StopCause = 'person' | 'session' | 'undo' | 'window';

export interface ChatState {
  /** Undefined until the first message of a new session. */
  sessionId: string | undefined;
  /** The session that was left by going back to before its first message. */
  left?: SessionPlace;
  /** The real path of the session's folder. */
  root: string | undefined;
  running: boolean;
  mode: PermissionMode;
  /** Set during a run. */
  models?: ModelsOfRun;
  /** Oldest first. A plan stays after its run has been cut short. */
  prompts: Prompt[];
  /** Messages typed during a run that the model has not yet been given. */
  queued: Queued[];
}

export interface Holding {
  /** The files that the work may write. No command that is running gets the blame for them. */
  paths?: string[];
  /** Ends the run first. */
  stop?: boolean;
}

/** What can be done to a session that is held and not running. Files are not touched. */
export interface Conversation {
  /** Takes that entry and all after it out. */
  rewind(entryId: number): Promise<void>;
  /** Makes it what it was when that entry was its last. */
  continueFrom(entryId: number): Promise<void>;
}

/** The window's one session, as its views and commands see it. */
export interface LiveChat {
  readonly state: ChatState;
  /** Every stored event of the session so far. */
  readonly entries: readonly Entry[];
  /** Each new event, live-only ones too (their id is 0). */
  readonly onEntry: vscode.Event<Entry>;
  /** `entries` was replaced: another session, or a rewind. */
  readonly onReset: vscode.Event<void>;
  readonly onState: vscode.Event<ChatState>;
  /** There is something for `collectReturned`. */
  readonly onReturned: vscode.Event<void>;

  /** Starts a run, or steers the one that is going. False if it could not start; the person has been told why. */
  send(message: UserMessage): Promise<boolean>;
  /** Goes on with the conversation after a run that ended in an error. */
  retry(): Promise<void>;
  /** Takes a queued message out, and with `toEdit` returns it to the box. */
  withdraw(id: number, toEdit: boolean): void;
  /** Hands over the messages that belong in the box again: those not sent, or gone back to. */
  collectReturned(store: (messages: UserMessage[]) => void): void;
  /** Resolves when the run has ended. Unless a cause is named, it is that the window is closing. */
  stop(cause?: StopCause): Promise<void>;
  /** Words that come too late return to the box. */
  answer(promptId: number, answer: Answer): void;
  /** As the prompt's answer, reason, comments or hint. False if it is no longer waiting. */
  answerWithWords(promptId: number, words: UserMessage): boolean;
  /** Shows an edit's diff or a plan's document again. */
  reveal(promptId: number): void;
  setMode(mode: PermissionMode): void;
  newSession(): Promise<void>;
  resume(sessionId: string): Promise<void>;
  /**
   * Runs `work` with the session locked and `entries` up to date; no run starts meanwhile.
   * Rejects without running it if another window or the command has the session.
   */
  hold<Value>(holding: Holding, work: (conversation: Conversation) => Promise<Value>): Promise<Value>;
  /** Tells the model, with its next turn, of something that the person did, such as reverting a file. */
  inform(text: string): void;
}
