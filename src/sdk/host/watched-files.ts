import type { Ask } from '../questions.ts';

export interface RevertRequest {
  /** A file or folder. With none, every watched file that has changed is offered. */
  path?: string;
  /** Skips the questions. */
  yes: boolean;
}

export interface RevertReport {
  /** What was done about each change, for the person. */
  lines: string[];
  isError: boolean;
}

/** The files that other programs run by themselves, such as `.mcp.json`, and those that a deny rule names. */
export interface WatchedFilesApi {
  /** Shows each change, and takes back those that the person picks. */
  offerReverts(request: RevertRequest, ask: Ask): Promise<RevertReport>;
}
