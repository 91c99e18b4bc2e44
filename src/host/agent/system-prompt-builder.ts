import { crc32 } from 'node:zlib';
import type { Effort, ModelInfo, PromptSection, ToolManifest } from '../../sdk/index.ts';
import type { Conversation } from '../history/conversation.ts';
import type { FactOf } from '../history/entries.ts';
import type { ToolSpec } from '../model/contract.ts';
import { AGENTS_SECTION, SUBAGENT_SECTION } from './agent-types.ts';
import { BASE_PROMPT } from './system-prompt.ts';
import { canSearch, initialTools, toolSections } from './tool-list.ts';

/** How long the first request waits for git. In a huge repository its answer follows as a note. */
const GIT_WAIT_MS = 150;

export interface SystemPromptSources {
  conversation(): Conversation;
  /** Takes the place of claw's own prompt. */
  customPrompt: string | undefined;
  model(): ModelInfo;
  effort(): Effort | undefined;
  tools(): ToolManifest[];
  /** The tools that the list starts with, whether or not they are on offer. */
  inheritedTools: readonly ToolSpec[];
  expectedTools(): string[];
  /** What lasts as long as the project, such as its memory files. It is read again only after `reloadProject`. */
  projectSections(): Promise<PromptSection[]>;
  /** What may change at any step. */
  sessionSections(): PromptSection[];
  projectState(): Promise<string | undefined>;
}

/** Logs the system prompt and tool list, which are the prefix of every request. Later changes are appended as notes. */
export class SystemPromptBuilder {
  readonly #sources: SystemPromptSources;
  #project: Promise<PromptSection[]> | undefined;

  constructor(sources: SystemPromptSources) {
    this.#sources = sources;
  }

  get #conversation(): Conversation {
    return this.#sources.conversation();
  }

  reloadProject(): void {
    this.#project = undefined;
  }

  /** Logs a prefix if a new one is due, and otherwise a note about whatever has changed. */
  async update(): Promise<void> {
    const { history } = this.#conversation;
    if (history.prefixModel !== this.#sources.model().id || this.#hasOtherPrompt()) return this.rebuild();
    const sections = [...(await this.#projectSections()), ...this.#sessionSections(history.tools)];
    const checksums = checksumsOf(sections);
    const changed = sections
      .filter(({ key }) => checksums[key] !== history.sections[key])
      .map(({ key, text }) => `Update of "${key}":\n${text}`);
    const gone = Object.keys(history.sections)
      .filter((key) => !(key in checksums))
      .map((key) => `What you were told of "${key}" no longer holds.`);
    const text = [...changed, ...gone].join('\n\n');
    if (text !== '') this.#conversation.record({ type: 'note', text, sections: checksums, isInstruction: true });
  }

  async rebuild(): Promise<void> {
    this.#conversation.record(await this.compose());
  }

  /** A new prefix, with its parts in the order of how long they live. */
  async compose(): Promise<FactOf<'briefing'>> {
    const [state, project] = await Promise.all([this.#projectStateInTime(), this.#projectSections()]);
    const [model, offered] = [this.#sources.model(), this.#sources.tools()];
    const tools = initialTools(offered, this.#conversation.history.tools, this.#sources.inheritedTools);
    const session = this.#sessionSections(tools);
    const join = (sections: PromptSection[], ...more: string[]): string =>
      [...sections.map(({ text }) => text), ...more].join('\n\n').trim();
    const { customPrompt } = this.#sources;
    const mask = (text: string): string => this.#conversation.secrets.maskSystemPrompt(text);
    // claw's own sections are not masked, so that without memory files the first request does not wait for the masker.
    const masked = project.map(({ key, text }) => ({ key, text: key === AGENTS_SECTION ? text : mask(text) }));
    // What sets a subagent apart comes last, so that it finds the rest in its parent's cache.
    const own = masked.filter(({ key }) => key === SUBAGENT_SECTION);
    const parts = [
      customPrompt === undefined ? BASE_PROMPT : mask(customPrompt),
      join(masked.filter((section) => !own.includes(section))),
      join([...own, ...session], state ?? ''),
    ];
    const system = parts.filter((part) => part.trim() !== '');
    return {
      type: 'briefing',
      model: model.id,
      system,
      tools,
      effort: this.#sources.effort() ?? 'default',
      defersTools: model.defersTools && canSearch(offered),
      sections: checksumsOf([...project, ...session]),
    };
  }

  #hasOtherPrompt(): boolean {
    const { history, secrets } = this.#conversation;
    const { customPrompt } = this.#sources;
    if (customPrompt === undefined || customPrompt === history.system[0]) return false;
    return secrets.maskSystemPrompt(customPrompt) !== history.system[0];
  }

  #projectSections(): Promise<PromptSection[]> {
    return (this.#project ??= this.#sources.projectSections());
  }

  #sessionSections(listed: readonly ToolSpec[]): PromptSection[] {
    return [
      ...this.#sources.sessionSections(),
      ...toolSections(this.#sources.tools(), listed, this.#sources.expectedTools()),
    ];
  }

  #projectStateInTime(): Promise<string | undefined> {
    const conversation = this.#conversation;
    return new Promise((resolve) => {
      let isLate = false;
      const timer = setTimeout(() => {
        isLate = true;
        resolve(undefined);
      }, GIT_WAIT_MS);
      const deliver = (state: string | undefined): void => {
        clearTimeout(timer);
        if (isLate && state !== undefined) conversation.note(state);
        resolve(state);
      };
      // The state is a courtesy: without it the model looks for itself.
      this.#sources
        .projectState()
        .then(deliver)
        .catch(() => resolve(undefined));
    });
  }
}

function checksumsOf(sections: readonly PromptSection[]): Record<string, number> {
  return Object.fromEntries(sections.map(({ key, text }) => [key, crc32(text)]));
}
