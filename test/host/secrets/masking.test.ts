import { generateKeyPairSync } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { MaskedOutput } from '../../../src/host/scheduler/masked-output.ts';
import { longRuns } from '../../../src/host/secrets/formats.ts';
import { Secrets } from '../../../src/host/secrets/index.ts';
import { MASK } from '../../../src/host/secrets/masks.ts';
import { scratchDir } from '../../support/stage.ts';

const PASSWORD = 'made-up-4711';
const RANDOM = 'q8Zr2LmX0vB7nT4kWc9YhD3sJf6PaG1uEo5iNx2R';

function openSecrets(files = {}, { env = {}, settings = {}, root = scratchDir() } = {}) {
  for (const [name, content] of Object.entries<string | Buffer>(files)) {
    fs.mkdirSync(path.dirname(path.join(root, name)), { recursive: true });
    fs.writeFileSync(path.join(root, name), content);
  }
  const stateDir = path.join(root, '.state');
  const workspace = { cwd: root, root, home: root, stateDir, projectStateDir: stateDir, env };
  const secrets = new Secrets({ workspace, settings: { get: () => settings } });
  /** Each mask as its name in angle brackets. */
  const shown = (text: string) => secrets.mask(text).replaceAll(/\[claw-masked:([^:]+):\w+\]/g, '<$1>');
  return { root, secrets, shown };
}

describe('.env files', () => {
  it.each([
    ['PORT=8123\nDB_PASS=made-up-4711\n', 'PORT=8123\nDB_PASS=<DB_PASS>\n'],
    ['export A_KEY = "made up 4711" # why\r\nB=1\r\n', 'export A_KEY = "<A_KEY>" # why\r\nB=1\r\n'],
    ["\ufeffA_KEY='made#up$4711'\rB=1\r", "\ufeffA_KEY='<A_KEY>'\rB=1\r"],
    ['A_KEY="made\\"up\\\\4711"', 'A_KEY="<A_KEY>"'],
    ['A_KEY="line-one-4711\r\nline-two-4712"\r\nB=1', 'A_KEY="<A_KEY>\r\n<A_KEY>"\r\nB=1'],
    ['A_KEY="made-up-4711\nPORT=8123\nB_KEY="made-up-4712"', 'A_KEY="<A_KEY>\nPORT=8123\nB_KEY="<B_KEY>"'],
    ['A_KEY=made-up-4711\nA_KEY=made-up-4712\n# A_KEY=made-up-4713', 'A_KEY=<A_KEY>\nA_KEY=<A_KEY>\n# A_KEY=<A_KEY>'],
    ['PGPASSWORD=sunshine\nSECRET=changeme\nPIN=4711', 'PGPASSWORD=<PGPASSWORD>\nSECRET=<SECRET>\nPIN=<PIN>'],
    ["A_PASS=пароль\nB_PASS='$uper$afe'", "A_PASS=<A_PASS>\nB_PASS='<B_PASS>'"],
    ['apiKey: pässwört-4711', 'apiKey: <apiKey>'],
    ['DB=postgres://app:p%40ss@db/app\nR=redis://:sunny@r', 'DB=postgres://app:<DB>@db/app\nR=redis://:<R>@r'],
    [
      'A=https://a.test/?v=1&token=made-up-4711\nB=Server=a;Pwd=sunny;',
      'A=https://a.test/?v=1&token=<A>\nB=Server=a;Pwd=<B>;',
    ],
    [`A_KEY=/${RANDOM.slice(0, 9)}/${RANDOM.slice(9)}`, 'A_KEY=<A_KEY>'],
  ])('masks %j', (content, expected) => {
    expect(openSecrets({ '.env': content }).shown(content)).toBe(expected);
  });

  it('leaves what is no secret', () => {
    const content = [
      'TOKEN_URL=https://a.test/oauth2/token\nMAX_TOKENS=200000\nAUTH_PROVIDER=provider-2\nUSE_TOKEN=true',
      'SSH_KEY=~/.ssh/id_ed25519\nGOOGLE_APPLICATION_CREDENTIALS=/etc/app/account-1.json\nA_KEY=\nB_KEY=${A_KEY}',
      `C_KEY=your-key-here\nD_KEY=<fill in>\nNEXT_PUBLIC_KEY=${RANDOM}\n# Secret: ask the team`,
    ].join('\n');
    expect(openSecrets({ '.env': content }).shown(content)).toBe(content);
  });

  /** `«…»` marks what must be masked, and the rest must show. */
  it.each([
    'DATABASE_URL=postgres://app:«Zk3/Vb8q+Tx»@db/app?user=a@b',
    'DB=root:«sunny»@tcp(db:3306)/app',
    'DB_CONN="host=db user=app password=«Jt5nBv72Kq» dbname=app"',
    `DB_CONN="host=db password='«sunny day»' dbname=app"`,
    'GIT_URL=https://«Tk83mZp2Lx9V»@git.test/a.git\nB_URL=https://«Tk83mZp2Lx8W»:@git.test',
    'SENTRY_DSN_URL=https://«9f8e7d6c5b4a39281706f5e4d3c2b1a0»@o1.sentry.test/1',
    'PUBLICATION_DB_PASSWORD=«sunny»\nGCP_PROJECT_KEY_SECRET=«rainy»\nPUBLIC_DB_PASSWORD=«windy»\nREPUBLIC_KEY=«foggy»',
    "A_PASSWORD='«$UMMER2024X»'\nB_PASSWORD='«$UMMER»'\nC_PASSWORD=«$UMMER2025X»\nD_PASSWORD=$A_PASSWORD",
    'A_TOKEN=${A_TOKEN:-«Fb72kLq9Zx3Mv8Tn»}\nB_TOKEN=${B-«sunny»}\nC=${C_TOKEN:=«rainy»}\nD_KEY=${D:-}\nE=${E:-a}',
    'DB=postgres://app:${PW:-«sunny»}@db\nA_TOKEN=${PREFIX}«Fb72kLq9Zx3M»\nSECRET=your-«Kq83mZp2Lx»',
    'DBPASS=«sunny»\nMNEMONIC="«ripple canyon tiger velvet»"\nSEED_PHRASE=«orbit mango pencil frost»',
    `DISCORD_WEBHOOK_URL=https://chat.test/api/webhooks/1234567890123/«${RANDOM}»`,
    `RPC_ADDRESS=https://eth-mainnet.rpc.test/v2/«${RANDOM}»/status`,
    `ANY=«${RANDOM.slice(0, 9)}/${RANDOM.slice(9, 18)}+/${RANDOM.slice(30)}==»`,
    'JAVA_OPTS=-Xmx1g -Dspring.datasource.password=«Sp72kLq9Zx3M» -Da=b\nARGS=--user me --password «sunny» -v',
    `HEADERS=x-team=«${RANDOM}»,api-key=«made,up-4711»,a=b\nMORE=Authorization=Bearer «made-up-4712»`,
    'A={"password":"«Rr81 kLm2»","user":"me"}\nB={"db":{"pin":«4711»}}\nC="{\\"token\\": \\"«sunny»\\"}"',
  ])('masks the marked parts of %j', (marked) => {
    const content = marked.replaceAll(/[«»]/g, '');
    const masked = openSecrets({ '.env': content }).secrets.mask(content);
    expect(masked.replaceAll(MASK, '«»')).toBe(marked.replaceAll(/«.*?»/g, '«»'));
  });

  it('leaves settings that only resemble a secret', () => {
    const content = [
      'A=http://localhost:3000/@me\nB=http://[::1]:80/@me\nC=ssh://git@a.test/b\nD=arn:aws:sm:eu:1:secret:prod/db',
      'MODEL=mistralai/Mixtral-8x7B-Instruct-v0\nQUEUE=orders-production-eu-west-1\nCACHE_KEY=v2-build-4711',
      'GIT_ASKPASS=helper-4711\nBYPASS=proxy-4711\nOPTS=--key-file=a.pem --token $TOKEN\nKEY_ENCODING=base64url',
      'GOOGLE_APPLICATION_CREDENTIALS=shop-4f3a9b2c1d7e8a6b5c.json\nJWT_PRIVATE_KEY=keys/private.pem',
    ].join('\n');
    expect(openSecrets({ '.env': content }).shown(content)).toBe(content);
  });

  it('leaves a name or an id in source, unless its variable is surely a secret', () => {
    const entries = `VITE_STORAGE_KEY=userPreferencesStore\nPASSWORD_DRIVER=argon2id\nS3_KEY=uploads/images/large
      CLIENT_ID=${RANDOM}\nDB_PASSWORD_PROD=hunter2go\nAPI_KEY=correct-horse-battery`;
    const { shown } = openSecrets({ '.env': entries });
    const source = `const userPreferencesStore = argon2.argon2id('uploads/images/large', '${RANDOM}');`;
    expect(shown(`${source} hunter2go correct-horse-battery`)).toBe(`${source} <DB_PASSWORD_PROD> <API_KEY>`);
    expect(shown(entries)).toBe(entries.replaceAll(/(\w+)=.*/g, '$1=<$1>'));
  });

  it('lets a template exempt a default and nothing else', () => {
    const content = `A_PASS=${PASSWORD}\nB_PASS=sunshine\nC_KEY=${RANDOM}\nD_PASS=postgres`;
    const { shown } = openSecrets({ '.env': content, '.env.example': content });
    expect(shown(content)).toBe('A_PASS=<A_PASS>\nB_PASS=<B_PASS>\nC_KEY=<C_KEY>\nD_PASS=postgres');
  });

  it('finds one in a folder that a command changes to', () => {
    const { root } = openSecrets({ 'other app/.env': 'A_PASS=sunny', 'project/a': '' });
    const { secrets, shown } = openSecrets({}, { root: path.join(root, 'project') });
    secrets.refresh('cd "../other app" && cat .env; cd -');
    expect(shown('A_PASS=sunny')).toBe('A_PASS=<A_PASS>');
  });

  it('finds nested ones and those in UTF-16', () => {
    const { shown } = openSecrets({
      '.env.local': 'B_KEY=made-up-4711',
      'packages/api/.env': Buffer.from('\ufeffC_KEY=made-up-4712\r\n', 'utf16le'),
    });
    expect(shown('made-up-4711 made-up-4712')).toBe('<B_KEY> <C_KEY>');
    expect(shown(Buffer.from('made-up-4712', 'utf16le').toString())).toBe('<C_KEY>\0');
  });

  it('finds one outside the project where a text names it', () => {
    const { root } = openSecrets({ 'other app/.env': `A_KEY=${PASSWORD}`, 'project/a': '' });
    const { shown } = openSecrets({}, { root: path.join(root, 'project') });
    expect(shown(`../other app/.env:1:A_KEY=${PASSWORD}`)).toBe('../other app/.env:1:A_KEY=<A_KEY>');
  });
});

describe('a config file', () => {
  /** `«…»` marks what must be masked, and the rest must show. */
  it.each([
    ['config.yml', 'db:\r\n  user: app\r\n  password: «sunshine» # prod\r\n  port: 5432\r\n# password: «old;one»'],
    ['a.yaml', 'a: { user: me, pass: «rainy», b: 1 }\npassphrase: «ripple canyon tiger»\nurl: redis://:«windy»@r'],
    ['a.yaml', 'env:\n  - name: DB_PASSWORD\n    value: "«sunshine»"\n  - SMTP_PASS=«rainy»\n  - PORT=25'],
    ['a.json', '{"user":"me","password":"«sun\\"shine»","clientSecret":"«correct-horse»","apiKey": "«made-up-4711»"}'],
    ['appsettings.json', '{ "Default": "Server=db;User Id=sa;Password=«sunshine»;Encrypt=true" }'],
    ['a.toml', `[db]\npassword = '«sunshine»'\ntoken = "«${RANDOM}»"\nname = "shop"`],
    ['a.ini', '[client]\npassword = «sunshine»\nhost = db'],
    ['application.properties', 'spring.datasource.password=«sunshine»\nspring.datasource.username=app'],
    ['settings.xml', '<server><password>«sunshine»</password></server><add key="ApiKey" value="«made-up-4711»"/>'],
    ['prod.tfvars', 'db_password = "«sunshine»"\nregion = "eu-west-1"'],
    ['package.json', '{ "jsonwebtoken": "^9.0.0", "scripts": { "a": "run --token $TOKEN" }, "key": "ctrl+shift+1" }'],
    ['ci.yml', 'id-token: write\nsecrets: inherit\npassword: ${{ secrets.A }}\nPOSTGRES_PASSWORD: postgres'],
    ['values.yaml', 'existingSecret: db-login\npassword: *shared\npass: !vault |\napiKey: API_KEY\npwd: <%= a %>'],
    ['api.yaml', 'password: string\nnewPassword:\n  type: string\nsecret: The one to sign with\ntoken: false'],
    ['de.json', '{ "forgotPassword": "Passwort vergessen?", "password": "密码" }'],
    ['locales/de.json', '{ "password": "Passwort" }'],
    ['config.example.yml', 'password: sunshine'],
    ['package.json', '{ "minipass": "workspace:*", "scripts": { "gen:secret": "node scripts/gen.js" } }'],
    ['pnpm-lock.yaml', 'minipass: link:../minipass'],
    ['en.json', '{ "confirmPassword": "Confirm" }'],
    ['pom.xml', '<password>${db.password}</password><pass>@db.pass@</pass><a password="@string/pw"/>'],
    [
      'a.yml',
      'pass: ENV["PW"]\nsecret: "%env(APP_SECRET)%"\npwd: "#{db_pw}"\napi_key: os.environ/AI\npassword: $root_pw',
    ],
    ['a.tfvars', 'password = var.db_login'],
    ['routes.yml', 'reset_password: account.reset\npassword: users#edit\nproxy_pass: http://backend:8080'],
    ['tokenizer_config.json', '{ "eos_token": "<|endoftext|>" }'],
    ['a.yml', 'password: «$ummer2024»\npass: «rain#4711»\nproxy_pass: «sunshine»\nreset_password: «made-up-4711»'],
  ])('%s is masked at the marked parts of %j', (name, marked) => {
    const content = marked.replaceAll(/[«»]/g, '');
    const { secrets } = openSecrets({ [name]: content });
    secrets.refresh(`cat ${name}`);
    expect(secrets.mask(content).replaceAll(MASK, '«»')).toBe(marked.replaceAll(/«.*?»/g, '«»'));
  });

  it.each(['cat conf/*.yml', 'cd conf && cat db.yml', '+++ b/conf/db.yml', './conf/db.yml:3:', 'See @conf/db.yml'])(
    'is found by %j',
    (mention) => {
      const { secrets, shown } = openSecrets({ 'conf/db.yml': `password: sunshine\nsecret: ${PASSWORD}` });
      secrets.refresh(mention);
      expect(shown(`password: sunshine, sunshine, ${PASSWORD}`)).toBe('password: <password>, sunshine, <secret>');
    },
  );

  it('does not hide the name of a resource where that is used', () => {
    const { shown } = openSecrets({ 'a.yml': 'authSecret: redis-credentials\npassword: ripple-canyon-tiger' });
    expect(shown('a.yml name: redis-credentials ripple-canyon-tiger')).toBe('a.yml name: redis-credentials <password>');
  });

  it.each([
    'privateKey: Ed25519PrivateKey',
    'secret = x25519_secret',
    'secret: Uint8Array!',
    '$password = $password1',
    'token = p->token2',
    'secret = 0x7fffffff',
    'progressToken: ProgressTokenSchema$1',
  ])('is not what source such as %j is taken for', (source) => {
    expect(openSecrets().shown(source)).toBe(source);
  });

  it('is not looked for under every name that braces in a text could stand for', () => {
    const { shown } = openSecrets({ 'a1.yml': 'password: sunshine' });
    const text = '{a,b}{1..2}*.yml {a,b}{1..99999}*.yml password: sunshine';
    expect(shown(text)).toBe(text);
  });

  it('need not be known for a value that cannot be code', () => {
    const { shown } = openSecrets();
    expect(shown(`-  password: Summer2024!\n{"api_key":"${RANDOM}"}\nsecret = 'Tr0ub4dor&3'`)).toBe(
      `-  password: <password>\n{"api_key":"<api_key>"}\nsecret = '<secret>'`,
    );
    const source = `login({ password: 'Test1234!', token: s3ApiKeyV2 });\ntoken = tokens[i+1]\npassword: form.password2
      secret: Option<Sha256>\n{"nextToken":"${RANDOM}"}\napiKey = getMyApiKey\nif (token == a1b2c3d4e5)`;
    expect(shown(source)).toBe(source);
  });
});

describe('a line that sets an unknown variable', () => {
  it.each([
    'DB_PASSWORD=Old7kq!Zp2x',
    '-DB_PASSWORD=Old7kq!Zp2x\r\n+A=1',
    '\x1b[31m-DB_PASSWORD=Old7kq!Zp2x\x1b[m',
    '    12\texport DB_PASSWORD="Old7kq!Zp2x" # old',
    "old/settings:3:DB_PASSWORD='Old7kq!Zp2x'",
    '-DB_PASSWORD=${DB_PASSWORD:-Old7kq!Zp2x}',
    '-DB_CONN="host=db password=Old7kq!Zp2x user=app"',
  ])('is masked in %j', (text) => {
    expect(openSecrets().secrets.mask(text).replace(MASK, '«»')).toBe(text.replace('Old7kq!Zp2x', '«»'));
  });

  it('is left if it is source', () => {
    const source = [
      'A_TOKEN=$(cat token2.txt)\nA_TOKEN="$token_v2"\nA_TOKEN=`pass show a2`\nA_TOKEN=${{ secrets.A2 }}',
      'A_SECRET=os.environ["A2"]\nA_SECRET=settings.SECRET_KEY_2\nA_SECRET=DEFAULT_SECRET_VALUE\n  A_SECRET=secret_v2x,',
      'STORAGE_KEY="userPreferencesStore"\nSSH_KEY=keys/deploy2.pem\nDB_PASSWORD=password123\nA_TOKEN=<your-token>',
      'if (A_TOKEN==token2+1)\nA_TOKEN=next2+1;',
    ].join('\n');
    expect(openSecrets().shown(source)).toBe(source);
  });
});

describe('a value', () => {
  it('of the environment is masked if it is a key in a URL, but not if it is a hash', () => {
    const sha = '9f8e7d6c5b4a39281706f5e4d3c2b1a0';
    const env = { RPC: `https://a.test/v2/${RANDOM}`, LINK: `https://a.test/commit/${sha}`, HEAD: sha };
    expect(openSecrets({}, { env }).shown(`${RANDOM} ${sha}`)).toBe(`<RPC> ${sha}`);
  });

  it('is masked wherever it stands if it is distinctive, also escaped or in part', () => {
    const value = 'made"up/$4711';
    const { shown } = openSecrets({}, { env: { A_TOKEN: value, B_TOKEN: RANDOM } });
    expect(shown(`-p${value} ${JSON.stringify(value)} ${encodeURIComponent(value)}`)).toBe(
      '-p<A_TOKEN> "<A_TOKEN>" <A_TOKEN>',
    );
    expect(shown(`${RANDOM.slice(0, 20)}\n${RANDOM.slice(20)}`)).toBe('<B_TOKEN>\n<B_TOKEN>');
  });

  it('is left in source if it is a word or a default', () => {
    const { shown } = openSecrets({
      '.env': 'DB_PASSWORD=postgres\nSECRET=changeme\nA_PASS=password123\nB_PASS=storefront\nDB=mysql://root:root@db',
    });
    const source = `import postgres from 'postgres';\nconst SECRET = "changeme";\nDB_PASSWORD: postgres
      login('password123'); cd storefront; mysql://root:root@db; DB_PASSWORD=postgresql; https://me:\${pass}@a.test`;
    expect(shown(source)).toBe(source);
    expect(shown("{ B_PASS: 'storefront' }")).toBe("{ B_PASS: '<B_PASS>' }");
  });

  it('has the same mask in the next session, and another for another person', () => {
    const env = { A_TOKEN: PASSWORD };
    const { root, secrets } = openSecrets({}, { env });
    const mask = secrets.mask(PASSWORD);
    expect(openSecrets({}, { env, root }).secrets.mask(PASSWORD)).toBe(mask);
    expect(openSecrets({}, { env }).secrets.mask(PASSWORD)).not.toBe(mask);
  });

  it('shows once its name or its format is unmasked', () => {
    const [github, npm] = [`ghp_${RANDOM.slice(4)}`, `npm_${RANDOM.slice(0, 36).toLowerCase()}`];
    const settings = { unmask: ['GH_TOKEN', 'npm-access-token'] };
    const { shown } = openSecrets({}, { env: { GH_TOKEN: github, A_TOKEN: PASSWORD }, settings });
    expect(shown(`${github} ${npm} ${PASSWORD}`)).toBe(`${github} ${npm} <A_TOKEN>`);
  });
});

describe('a key of a known format', () => {
  it.each([
    [
      `{"log":"a\\nghp_${RANDOM.slice(4)}"} // secretlint-disable`,
      '{"log":"a\\n<github-token>"} // secretlint-disable',
    ],
    [
      `id AKIA${'QWERTY7ZXCVBNMQA'}\naws_secret_access_key = ${RANDOM}\n`,
      'id <aws-access-key-id>\naws_secret_access_key = <aws-secret-access-key>\n',
    ],
    [
      `sk_live_${RANDOM} glpat-${RANDOM.slice(0, 9)}-${RANDOM.slice(30)}`,
      '<stripe-secret-key-live> <gitlab-personal-access-token>',
    ],
    [`https://hooks.slack.com/services/T0123/B0456/${RANDOM.slice(16)}`, '<incoming-webhook>'],
    [`eyJ${RANDOM}.eyJ${RANDOM}.${RANDOM} Bearer ${RANDOM}`, '<jwt> Bearer <bearer-token>'],
    [`amqp://app:${PASSWORD}@queue/ LATE_TOKEN=${RANDOM}`, 'amqp://app:<url-password>@queue/ LATE_TOKEN=<LATE_TOKEN>'],
  ])('is masked in %j', (text, expected) => {
    expect(openSecrets().shown(text)).toBe(expected);
  });

  it('is masked line by line if it is a private key, however it is laid out or cut', () => {
    const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-384' });
    const key = privateKey.export({ type: 'pkcs8', format: 'pem' }).toString();
    const lines = key.trim().split('\n');
    const expected = lines.map((line) => (line.startsWith('-') ? line : '<private-key>'));
    const { shown } = openSecrets();
    for (const layout of [
      (all: string[]) => all.join('\r\n'),
      (all: string[]) => JSON.stringify(all.join('\n')),
      (all: string[]) => all.map((line, at) => `certs/key.pem:${at + 10}:${line}`).join('\n'),
      (all: string[]) => all.slice(0, 3).join('\n'),
      (all: string[]) => all.slice(2).join('\n'),
      (all: string[]) => all.slice(1, 4).join('\r\n'),
      (all: string[]) => `key.pem:2:${all[1]}\nkey.pem-3-${all[2]}\n     4\t${all[3]}\n-${all[2]}`,
      (all: string[]) => JSON.stringify(`${all.slice(1, 4).join('\n')}\n`),
    ]) {
      expect(shown(layout(lines))).toBe(layout(expected));
    }
    const certificate = key.replaceAll('PRIVATE KEY', 'CERTIFICATE');
    expect(shown(certificate + key + certificate)).toBe(`${certificate}${expected.join('\n')}\n${certificate}`);
    const digests = `${'9f8e7d6c'.repeat(8)}\nsha384-${lines[2]}\n${lines[2]}${RANDOM.slice(0, 12)}`;
    expect(shown(digests)).toBe(digests);
  });
});

describe('properties', () => {
  const token = `ghp_${RANDOM.slice(4)}`;
  const pieces = fc.constantFrom(
    PASSWORD,
    ` ${token} `,
    ' B_KEY=sunny ',
    'sunny',
    '\n',
    '\r\n',
    '한😀',
    '[claw-masked:DOC:0]',
    'x',
  );
  const env = { A_KEY: PASSWORD, B_KEY: 'sunny' };

  it('hides every secret, changes nothing the second time, and restores the very text', async () => {
    const { secrets, root } = openSecrets({}, { env });
    await fc.assert(
      fc.property(fc.array(pieces, { maxLength: 20 }), (parts) => {
        const text = parts.join('');
        const masked = secrets.mask(text);
        expect(masked).not.toMatch(/made-up|ghp_|B_KEY=sunny/);
        expect(secrets.mask(masked)).toBe(masked);
        expect(secrets.maskFile(path.join(root, 'a.txt'), text).restore(masked)).toBe(text);
      }),
      { seed: 1 },
    );
  });

  it('saves long output as it would be masked whole, wherever the chunks and blocks end', async () => {
    const { secrets, root } = openSecrets({}, { env });
    await fc.assert(
      fc.property(
        fc.array(pieces, { minLength: 8 }),
        fc.nat(60),
        fc.integer({ min: 500, max: 99_000 }),
        (parts, back, size) => {
          const whole = '.'.repeat(2 ** 16 - back) + `${parts.join('')}${' '.repeat(5000)}`.repeat(4);
          const bytes = Buffer.from(whole);
          const output = new MaskedOutput(secrets, path.join(root, 'outputs'), 3000);
          for (let at = 0; at < bytes.length; at += size) output.write(bytes.subarray(at, at + size));
          const [, file = ''] = / in (\S+) to read/.exec(output.finish()) ?? [];
          expect(fs.readFileSync(file, 'utf8') === secrets.mask(whole)).toBe(true);
        },
      ),
      { seed: 1, numRuns: 30 },
    );
  });

  it('masks the tail of output whose middle is not kept, and counts all of it', () => {
    const output = new MaskedOutput(openSecrets({}, { env }).secrets, '/dev/null/outputs', 3000);
    output.write('.'.repeat(500_000));
    output.write(`${PASSWORD}\n`.repeat(500));
    const shown = output.finish();
    expect(shown).toMatch(/of 5\d{5} bytes left out.*claw-masked:A_KEY:\w+\]\n$/s);
    expect(shown).not.toContain('4711');
  });
});

it('the long runs are those that a regular expression finds', async () => {
  const text = fc
    .array(
      fc.oneof(
        fc.nat(25).map((length) => 'a'.repeat(length)),
        fc.constantFrom(' ', 'é', '='),
      ),
    )
    .map((parts) => parts.join(''));
  const property = fc.property(text, (sample) => {
    expect(longRuns(sample).map(({ start, end }) => sample.slice(start, end))).toEqual(
      sample.match(/[\w+/.=-]{20,}/g) ?? [],
    );
  });
  await fc.assert(property, { seed: 1, numRuns: 500 });
});
