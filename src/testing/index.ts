export * from '../host/model/scripted/server.ts';
export type { ScriptedBlock, ScriptedFailure, ScriptedMessage, ScriptedReply } from '../host/model/scripted/reply.ts';
export * from './test-plugin.ts';
