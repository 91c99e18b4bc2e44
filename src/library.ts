export * from './sdk/index.ts';
export type { PermissionPrompter, Prompt, Session, SessionOptions } from './host/session/contract.ts';
export { createSession, listConversations } from './host/session/create-session.ts';
