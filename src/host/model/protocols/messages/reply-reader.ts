import type { Messages } from '@anthropic-ai/sdk/resources/messages';
import { createParser } from 'eventsource-parser';
import { parseObject } from '../../../../lib/json.ts';
import type { AssistantBlock, ModelInfo, Reply, StopReason, ToolUseBlock, Usage } from '../../../../sdk/index.ts';
import { INPUT_PROGRESS_CHARS, UNREADABLE_INPUT, type ModelEvent, type ModelRequest } from '../../contract.ts';
import { costOf } from '../../cost.ts';
import { addDelta } from '../deltas.ts';
import { BrokenStreamError } from '../protocol.ts';
import { asksForUpdates } from './request-options.ts';
import { errorIn, isWellFormed, type WireEvent } from './wire-event.ts';

type WireUsage = Partial<Messages.Usage> | Messages.MessageDeltaUsage;

const JSON_STRING = /"[^"\\]*(?:\\.[^"\\]*)*"?/gs;

/** Builds one reply from the bytes of its stream. */
export class ReplyReader {
  /** Whether `message_stop` has come. */
  finished = false;

  readonly #model: ModelInfo;
  readonly #request: ModelRequest;
  readonly #thinkingIsUpdates: boolean;
  readonly #decoder = new TextDecoder();
  readonly #parser = createParser({ onEvent: ({ event, data }) => this.#take(event, data) });
  readonly #content: AssistantBlock[] = [];
  /** The latest block at each index, since some gateways use an index again. */
  readonly #blocks = new Map<number, AssistantBlock>();
  /** The JSON of each block's input, which is parsed once, when it is whole. */
  readonly #inputs = new Map<number, string>();
  #message: Partial<Messages.Message> = {};
  #usage: Partial<Messages.Usage> = {};
  #events: ModelEvent[] = [];
  /** The block whose words the person saw last. */
  #lastShown: AssistantBlock | undefined;

  constructor(model: ModelInfo, request: ModelRequest) {
    this.#model = model;
    this.#request = request;
    this.#thinkingIsUpdates = asksForUpdates(request, model);
  }

  /** The events in a chunk, with neighbouring deltas joined. */
  read(chunk: Uint8Array): ModelEvent[] {
    this.#events = [];
    this.#parser.feed(this.#decoder.decode(chunk, { stream: true }));
    return this.#events;
  }

  /** Some servers leave out the blank line that ends the last event. */
  end(): ModelEvent[] {
    return this.read(Buffer.from('\n\n'));
  }

  /** What a reply that will never be finished has cost. */
  unfinished(): ModelEvent[] {
    const { model, usage, costUsd } = this.#reply();
    return this.finished || !Object.values(usage).some(Boolean) ? [] : [{ type: 'unfinished', model, usage, costUsd }];
  }

  #take(name: string | undefined, data: string): void {
    if (this.finished || data === '' || data === '[DONE]') return;
    const event = parseObject(data);
    if (event === undefined || !isWellFormed(event)) {
      throw new BrokenStreamError(`The stream held a malformed event: ${data.slice(0, 200)}`);
    }
    if (this.#request.rawEvents && event.type !== 'ping') this.#events.push({ type: 'raw', event });
    const error = errorIn(name, event);
    if (error !== undefined) throw error;
    this.#apply(event);
  }

  #apply(event: WireEvent): void {
    switch (event.type) {
      case 'content_block_delta':
        return this.#extend(event.index, event.delta);
      case 'content_block_start':
        return this.#begin(event.index, { ...event.content_block } as AssistantBlock);
      case 'content_block_stop':
        return this.#complete(event.index);
      case 'message_start':
        if (this.#content.length > 0) throw new BrokenStreamError('The stream began a second reply');
        this.#message = { ...event.message };
        return this.#count(event.message.usage);
      case 'message_delta':
        this.#message.stop_reason = event.delta.stop_reason ?? this.#message.stop_reason;
        this.#message.stop_details = event.delta.stop_details ?? this.#message.stop_details;
        return this.#count(event.usage);
      case 'message_stop':
        for (const index of this.#inputs.keys()) this.#complete(index);
        this.finished = true;
        return void this.#events.push({ type: 'reply', reply: this.#reply() });
    }
  }

  #begin(index: number, block: AssistantBlock): void {
    if (this.#inputs.has(index)) this.#complete(index);
    this.#blocks.set(index, block);
    this.#content.push(block);
    if (block.type === 'text') this.#show(block, (block.text ??= ''));
    // Hidden reasoning has no deltas, and may take minutes.
    if (block.type === 'thinking' && this.#thinkingIsUpdates) this.#events.push({ type: 'thinking_delta', text: '' });
  }

  #extend(index: number, delta: Messages.RawContentBlockDelta): void {
    const block = this.#blocks.get(index);
    if (block === undefined) throw new BrokenStreamError('The stream added to a block that it had not started');
    if (delta.type === 'text_delta' && block.type === 'text') {
      block.text += delta.text;
      this.#show(block, delta.text);
    } else if (delta.type === 'input_json_delta') {
      this.#extendInput(index, block, delta.partial_json);
    } else if (delta.type === 'thinking_delta' && block.type === 'thinking') {
      block.thinking = (block.thinking ?? '') + delta.thinking;
      if (this.#thinkingIsUpdates) this.#show(block, delta.thinking);
      else addDelta(this.#events, 'thinking_delta', delta.thinking);
    } else if (delta.type === 'signature_delta' && block.type === 'thinking') {
      block.signature = delta.signature;
    } else if (delta.type === 'citations_delta') {
      const cited = block as Messages.TextBlock;
      cited.citations = [...(cited.citations ?? []), delta.citation];
    }
  }

  #extendInput(index: number, block: AssistantBlock, piece: string): void {
    const json = (this.#inputs.get(index) ?? '') + piece;
    this.#inputs.set(index, json);
    if (block.type !== 'tool_use' || json.length % INPUT_PROGRESS_CHARS >= piece.length) return;
    if (this.#events.at(-1)?.type === 'input_progress') this.#events.pop();
    this.#events.push({ type: 'input_progress', tool: block.name, chars: json.length });
  }

  /** An update is a paragraph of its own, whereas a server may split one text into several blocks. */
  #show(block: AssistantBlock, text: string): void {
    if (text === '') return;
    const last = this.#lastShown ?? block;
    const startsParagraph = last !== block && (last.type === 'thinking' || block.type === 'thinking');
    this.#lastShown = block;
    addDelta(this.#events, 'text_delta', startsParagraph ? `\n\n${text}` : text);
  }

  #complete(index: number): void {
    const block = this.#blocks.get(index);
    const json = this.#inputs.get(index);
    this.#inputs.delete(index);
    if (block === undefined || (block.type !== 'tool_use' && !json)) return;
    const call = block as ToolUseBlock;
    // A call with no deltas has its input in its first event.
    const input = json?.trim() || JSON.stringify(call.input ?? {});
    call.input = parseObject(input) ??
      parseObject(withEscapedWhitespace(input)) ?? { [UNREADABLE_INPUT]: input.slice(0, 200) };
    if (block.type === 'tool_use') this.#events.push({ type: 'tool_use', block });
  }

  /** Counts are running totals, and a null leaves the earlier one. So do the zeros with which gateways fill in the input. */
  #count(usage: WireUsage | undefined): void {
    const counts = Object.entries(usage ?? {}).filter(([, count]) => count !== null);
    const hasInput = counts.some(([name, count]) => name.endsWith('input_tokens') && count !== 0);
    Object.assign(this.#usage, Object.fromEntries(counts.filter(([, count]) => hasInput || count !== 0)));
  }

  #reply(): Reply {
    const counts = this.#usage;
    const usage: Usage = {
      input_tokens: counts.input_tokens ?? 0,
      output_tokens: counts.output_tokens ?? 0,
      cache_creation_input_tokens: counts.cache_creation_input_tokens ?? 0,
      cache_read_input_tokens: counts.cache_read_input_tokens ?? 0,
    };
    const hourCacheTokens =
      counts.cache_creation?.ephemeral_1h_input_tokens ??
      (this.#request.cacheTtl === '1h' ? usage.cache_creation_input_tokens : 0);
    const webSearches = counts.server_tool_use?.web_search_requests ?? 0;
    const content = this.#content;
    const refusalReason = this.#message.stop_details?.explanation;
    return {
      id: this.#message.id ?? '',
      model: this.#message.model || this.#model.id,
      content,
      ...(this.#thinkingIsUpdates && { thinkingIsUpdates: true }),
      stopReason: stopReasonOf(this.#message.stop_reason ?? 'end_turn', content),
      ...(typeof refusalReason === 'string' && { refusalReason }),
      usage,
      costUsd: costOf(this.#model.price, { usage, hourCacheTokens, webSearches }),
    };
  }
}

/** An eager input is not validated. A bare line break or tab in a string has one meaning, and is not worth a second write. */
function withEscapedWhitespace(json: string): string {
  return json.replaceAll(JSON_STRING, (text) =>
    text.replaceAll(/\\.|[\n\r\t]/gs, (part) => (part.length > 1 ? part : JSON.stringify(part).slice(1, -1))),
  );
}

/** Some local servers say `end_turn` even when the reply has calls. */
function stopReasonOf(reported: StopReason, content: AssistantBlock[]): StopReason {
  return reported === 'end_turn' && content.some((block) => block.type === 'tool_use') ? 'tool_use' : reported;
}
