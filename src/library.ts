// What programs get when they import `claw-code`.
export type { PermissionPrompter, Prompt, Session, SessionOptions } from './host/session/contract.ts';
export { createSession } from './host/session/create-session.ts';
export { listConversations } from './host/session/project.ts';
export * from './sdk/index.ts';
