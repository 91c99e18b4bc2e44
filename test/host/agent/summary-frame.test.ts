import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { frame } from '../../../src/host/agent/summary-frame.ts';

it('keeps earlier requests within their room, the current one whole, and owns up to any loss', async () => {
  const lengths = fc.array(fc.oneof(fc.nat(50), fc.nat(5000)), { maxLength: 40, size: 'max' });
  const property = fc.property(lengths, fc.nat(10_000), (sizes, requestTokens) => {
    const requests = [...sizes, 50_000].map((size, entry) => ({ entry, text: `(${entry}:${'x'.repeat(size)})` }));
    const text = frame({ summary: '', requests, currentFrom: sizes.length, requestTokens, todos: [], logTool: 'log' });
    expect(text).toContain(requests.at(-1).text);
    expect(text.length).toBeLessThan(50_600 + requestTokens * 4);
    expect(text.includes('log has them whole')).toBe(requests.some((request) => !text.includes(request.text)));
  });
  await fc.assert(property, { seed: 15 });
});
