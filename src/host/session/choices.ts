import type { Effort, PermissionMode, SettingsApi } from '../../sdk/index.ts';
import type { Conversation } from '../history/conversation.ts';
import { DEFAULT_MODEL } from '../model/index.ts';

const DEFAULT_MODE = 'workspace-write';

/** The model, effort and mode. Each follows the settings until the person chooses another for this session. */
export class Choices {
  readonly #settings: SettingsApi;
  readonly #conversation: () => Conversation;
  readonly #givenModel: string | undefined;
  readonly #chosen: { model?: string; effort?: Effort; mode?: PermissionMode } = {};
  #modeBeforePlan: PermissionMode | undefined;

  /** `givenModel` is the one that the session was opened with. It comes before a resumed conversation's own. */
  constructor(settings: SettingsApi, conversation: () => Conversation, givenModel: string | undefined) {
    this.#settings = settings;
    this.#conversation = conversation;
    this.#givenModel = givenModel;
  }

  get model(): string {
    const chosen = this.#chosen.model ?? this.#givenModel ?? this.#conversation().history.chosenModel;
    return chosen ?? this.#settings.get().model ?? DEFAULT_MODEL;
  }

  set model(model: string) {
    this.#chosen.model = model;
    this.remember();
  }

  /** Keeps the chosen model with the present conversation, for when that is resumed. */
  remember(): void {
    const { model } = this.#chosen;
    const conversation = this.#conversation();
    if (model !== undefined && model !== conversation.history.chosenModel)
      conversation.record({ type: 'model', model });
  }

  get effort(): Effort | undefined {
    return 'effort' in this.#chosen ? this.#chosen.effort : this.#settings.get().effort;
  }

  set effort(effort: Effort | undefined) {
    this.#chosen.effort = effort;
  }

  get mode(): PermissionMode {
    return this.#chosen.mode ?? this.#settings.get().permissionMode ?? DEFAULT_MODE;
  }

  set mode(mode: PermissionMode) {
    if (this.mode !== 'read-only') this.#modeBeforePlan = this.mode;
    this.#chosen.mode = mode;
  }

  leavePlanMode(): void {
    if (this.mode === 'read-only') this.mode = this.#modeBeforePlan ?? DEFAULT_MODE;
  }
}
