// Each driver reads lines of `{ code, end }` in Base64 from descriptor 3, runs the code, and prints `end` and then 0 or 1.

const PYTHON = String.raw`
def serve():
    import ast, asyncio, base64, inspect, json, linecache, os, sys, traceback
    os.set_inheritable(3, False)
    scope = sys.modules['__main__'].__dict__
    del scope['serve']
    loop = None

    def run(tree, name, mode):
        nonlocal loop
        code = compile(tree, name, mode, ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
        value = eval(code, scope)
        if not code.co_flags & inspect.CO_COROUTINE:
            return value
        loop = loop or asyncio.new_event_loop()
        return loop.run_until_complete(value)

    for number, line in enumerate(os.fdopen(3, 'rb'), 1):
        request = json.loads(base64.b64decode(line))
        source, name, status = request['code'], f'<call {number}>', '0'
        linecache.cache[name] = (len(source), None, source.splitlines(True), name)
        try:
            tree = compile(source, name, 'exec', ast.PyCF_ONLY_AST)
            last = tree.body.pop() if tree.body and isinstance(tree.body[-1], ast.Expr) else None
            run(tree, name, 'exec')
            if last:
                sys.displayhook(run(ast.Expression(last.value), name, 'eval'))
        except BaseException as error:
            frames, status = error.__traceback__, '1'
            while frames and not frames.tb_frame.f_code.co_filename.startswith('<call '):
                frames = frames.tb_next
            traceback.print_exception(type(error), error, frames)
        os.write(1, (request['end'] + status).encode())
serve()`;

/** The inspector's REPL mode allows top-level await, and declaring a name again in a later call. */
const JAVASCRIPT = String.raw`
(async () => {
  // The code may declare these names for itself.
  const { Buffer, console, process, require } = globalThis;
  const { inspect } = require('node:util');
  const session = new (require('node:inspector/promises').Session)();
  session.connect();
  const show = (value) => console.log(inspect(value, { depth: 4 }).replace(/\n\s+at .*(node:|\[eval\]).*/g, ''));
  process.on('uncaughtException', show);
  globalThis[Symbol.for('claw.show')] = show;
  // The inspector's code has no module loader, so it borrows this one. An import( is code if a typo there would matter.
  globalThis.$import = (name, options) => import(name, options);
  const parses = (code) => { try { return new (async () => {}).constructor(code); } catch {} };
  const withLoader = (code) =>
    code.replace(/(?<![.\w$])import(?=\s*\()/g, (word, at) => (parses(code.slice(0, at) + '@' + code.slice(at)) ? word : '$import'));
  const { result: global } = await session.post('Runtime.evaluate', { expression: 'globalThis' });
  const input = new (require('node:net').Socket)({ fd: 3 });
  for await (const line of require('node:readline').createInterface({ input })) {
    const { code, end } = JSON.parse(Buffer.from(line, 'base64'));
    const call = { expression: withLoader(code), replMode: true, awaitPromise: true, objectGroup: 'call' };
    const { result, exceptionDetails } = await session.post('Runtime.evaluate', call);
    const { type, objectId, value, unserializableValue } = exceptionDetails?.exception ?? result;
    if (type !== 'undefined') {
      await session.post('Runtime.callFunctionOn', {
        objectId: global.objectId,
        functionDeclaration: 'function (value) { this[Symbol.for("claw.show")](value); }',
        arguments: [{ objectId, value, unserializableValue }],
      });
    }
    await session.post('Runtime.releaseObjectGroup', { objectGroup: 'call' });
    await new Promise((resolve) => process.stderr.write('', resolve));
    process.stdout.write(end + (exceptionDetails ? 1 : 0));
  }
})();`;

export type Language = 'python' | 'javascript';

/** Keeps the requests from code that reads stdin, and merges stderr into stdout so that their order holds. */
const REDIRECT = 'exec "$@" 3<&0 </dev/null 2>&1';

/** The arguments with which `sh` starts a language's driver. */
export function driverArgs(language: Language): string[] {
  const program = language === 'python' ? ['python3', '-u', '-c', PYTHON] : [process.execPath, '-e', JAVASCRIPT];
  return ['-c', REDIRECT, 'sh', ...program];
}
