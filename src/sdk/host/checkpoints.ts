export interface CheckpointsApi {
  /** The ids of this conversation's prompts that changed files, oldest first. */
  prompts(): Promise<string[]>;
}
