import { attachOver } from '../remote/remote-chat.ts';
import type { Prompter } from '../remote/shared-session.ts';
import type { ChatSession } from '../tui/chat-session.ts';
import { reviveTask } from './launch.ts';
import { connect } from './socket.ts';
import type { Task, TaskStore } from './tasks.ts';

/** A task as the terminal UI drives it. One that has ended is revived, so that what follows also outlives the terminal. */
export async function attachTask(store: TaskStore, task: Task, prompter: Prompter): Promise<ChatSession> {
  async function attach(): Promise<ChatSession | undefined> {
    const socket = await connect(store.socketOf(task.id));
    return socket && attachOver(socket, prompter);
  }
  let chat = await attach();
  let notices: string[] = [];
  if (chat === undefined) {
    notices = await reviveTask(store, (await store.get(task.id)) ?? task);
    chat = await attach();
  }
  if (chat === undefined) throw new Error(`The task ended at once. See why with: claw logs ${task.id}`);
  const { subscribe } = chat;
  return {
    ...chat,
    subscribe(listener) {
      for (const text of notices) listener({ type: 'notice', level: 'warning', text });
      return subscribe(listener);
    },
    exitMessage: () => `To come back: claw attach ${task.id}`,
  };
}
