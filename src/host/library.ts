export * from '../sdk/index.ts';
export type { PermissionPrompter, Prompt, Session, SessionOptions } from './contract.ts';
export { createSession, listConversations } from './index.ts';
