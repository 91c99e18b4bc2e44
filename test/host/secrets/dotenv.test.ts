import { expect, test } from 'vitest';
import { variablesIn } from '../../../src/host/secrets/dotenv.ts';

test.each([
  'set API_TOKEN=made-up-4711',
  'SET API_TOKEN=made-up-4711',
  'declare -x API_TOKEN="made-up-4711"',
  'readonly API_TOKEN=made-up-4711',
  'ENV API_TOKEN=made-up-4711',
  '$Env:API_TOKEN = "made-up-4711"',
  '  - API_TOKEN=made-up-4711',
  "'API_TOKEN'=made-up-4711",
  'API_TOKEN := made-up-4711',
  'API_TOKEN ?= made-up-4711',
  '# API_TOKEN ?= made-up-4711',
  '\u00a0export\u00a0API_TOKEN\u00a0=\u00a0made-up-4711',
  '\ufeffAPI_TOKEN=made-up-4711',
])('the entry %j is found', (line) => {
  const found = variablesIn(`EMPTY=\n${line}\nPORT=8123\n`).map(({ name, value }) => `${name}=${value}`);
  expect([...new Set(found)]).toEqual(['EMPTY=', 'API_TOKEN=made-up-4711', 'PORT=8123']);
});

test('a name that is also a keyword is still a name', () => {
  expect(variablesIn('ENV = test')[0]).toMatchObject({ name: 'ENV', value: 'test' });
});
