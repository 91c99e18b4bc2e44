import { expect, test } from 'vitest';
import * as z from 'zod';
import { testPlugin } from '../../../src/testing/index.ts';

test("a command's words take the types of its fields", async ({ onTestFinished }) => {
  const argsSchema = z.object({ id: z.string(), count: z.int(), force: z.boolean(), files: z.array(z.string()) });
  const run = (args) => ({ prompt: JSON.stringify(Object.values(args)) });
  const command = { name: 'go', description: '', requiredPermission: 'read-only', argsSchema, run };
  const kit = testPlugin({ name: 'probe', commands: [command] });
  onTestFinished(kit.close);

  expect(await kit.command('/go 7 -2 false a "b c"')).toEqual({ prompt: '["7",-2,false,["a","b c"]]' });
  await expect(kit.command('/go 7 many true a')).rejects.toThrow('count: expected number');
});
