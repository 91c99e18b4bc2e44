import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { namer, serverPrefixes } from '../../../src/plugins/mcp/names.ts';

const name = fc.string({ unit: fc.constantFrom('a', 'B', '_', '.', '-', ' ', '한', 'x'.repeat(30)), maxLength: 5 });
const names = fc.uniqueArray(name, { maxLength: 12 });

test('any names come out valid for the API and distinct, whatever their order', async () => {
  await fc.assert(
    fc.property(names, names, (servers, tools) => {
      const spell = (serverList: string[], toolList: string[]) =>
        servers.flatMap((server) => {
          const naming = namer(server, serverPrefixes(serverList).get(server)!, toolList);
          return tools.map((tool) => naming(tool).name);
        });
      const spelled = spell(servers, tools);
      expect(spelled.filter((tool) => !/^mcp__[\w-]{1,59}$/.test(tool))).toEqual([]);
      expect(new Set(spelled).size).toBe(spelled.length);
      expect(spell(servers.toReversed(), tools.toReversed())).toEqual(spelled);
    }),
    { seed: 7 },
  );
});

test("a rule for one server never covers another's tools", async () => {
  await fc.assert(
    fc.property(names, (servers) => {
      const prefixes = [...serverPrefixes(servers).values()];
      for (const prefix of prefixes) expect(prefixes.filter((other) => other.startsWith(prefix))).toEqual([prefix]);
    }),
    { seed: 7 },
  );
});

test('a fit name is kept, and a shortened one still answers to the name in a rule', () => {
  const long = 'x'.repeat(80);
  const naming = namer('db', 'mcp__db__', ['get.row', 'get_row', 'put.row', long]);
  expect(naming('get_row')).toEqual({ name: 'mcp__db__get_row' });
  expect(naming('put.row')).toEqual({ name: 'mcp__db__put_row' });
  expect(naming(long).aliases).toEqual([`mcp__db__${long}`]);
  const twin = serverPrefixes(['my.db', 'my_db']).get('my.db')!;
  expect(namer('my.db', twin, ['query'])('query').aliases).toBeUndefined();
});
