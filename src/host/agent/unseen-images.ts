import type { Agent } from './contract.ts';

/** A block keeps its identity from request to request, so each image is reported once. */
const reported = new WeakSet<object>();

/** Tells the person of images that the model will not get, whether attached, read by a tool or from before a change of model. */
export function warnOfUnseenImages({ client, model, conversation, events }: Agent): void {
  const { id, api, readsImages } = client.describe(model);
  // Over the Messages API every image is sent, and the loop reports a refusal.
  if (readsImages !== false || api === 'anthropic') return;
  const images = conversation.history.messageList
    .messages()
    .flatMap(({ content }) =>
      content.flatMap((block): { type: string }[] => (block.type === 'tool_result' ? block.content : [block])),
    )
    .filter((block) => block.type === 'image' && !reported.has(block));
  if (images.length === 0) return;
  for (const image of images) reported.add(image);
  const lost = images.length === 1 ? 'an image is' : `${images.length} images are`;
  const text = `${id} takes no images, so ${lost} left out. Choose a model that does with /model or --model.`;
  events.emit({ type: 'notice', level: 'warning', text });
}
