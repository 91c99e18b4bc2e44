import type { Infer, Schema } from '../lib/schema/types.ts';
import type { Context } from './context.ts';
import type { PermissionLevel } from './permissions.ts';
import type { View } from './views.ts';

/** All that is known of a slash command without running its code. */
export interface CommandDeclaration {
  /** Without the slash. */
  name: string;
  aliases?: string[];
  description: string;
  /** Shown after the name in help and completion, in place of the fields' names. */
  argumentHint?: string;
  /** Another plugin's command of the same name replaces this one, with no error. */
  overridable?: boolean;
  /** Typed during a turn, it runs at once. It must leave the history alone, and only its views and exit count. */
  immediate?: boolean;
  /** The command is refused in a mode that cannot grant this level. */
  requiredPermission: PermissionLevel;
  /** The domains that a third-party command may reach, and the environment variables that it may read. */
  domains?: string[];
  env?: string[];
}

export interface CommandOutput {
  /** Shown to the person. */
  views?: View[];
  isError?: boolean;
  /** Sent to the model as the turn's prompt. */
  prompt?: string;
  /** For that turn alone: no changes, whatever the mode. */
  readOnly?: boolean;
  /** For that turn alone: another model. */
  model?: string;
  /** For that turn alone: the type of subagent that takes the prompt. */
  agent?: string;
  /** Text to put back into the editor. */
  draft?: string;
  /** Ends the session. */
  exit?: boolean;
}

export interface Command<S extends Schema = Schema> extends CommandDeclaration {
  /** An object of strings. Words fill its properties in order, and the last takes the rest of the line. */
  argsSchema?: S;
  /** A string is shown as Markdown. A throw is shown as an error. */
  run(args: Infer<S>, context: Context): string | CommandOutput | Promise<string | CommandOutput>;
}

export function defineCommand<S extends Schema>(command: Command<S>): Command<S> {
  return command;
}
