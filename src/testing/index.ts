export * from './scripted-model.ts';
export type { ScriptedBlock, ScriptedFailure, ScriptedMessage, ScriptedReply } from './scripted-reply.ts';
export * from './test-plugin.ts';
