// A bundle of its own, since it is large and a module hook cannot wait for an `import()`.
import { transformSync } from 'amaro';
import { isObject, valueText } from '../../../lib/json.ts';

/** Compiles the TypeScript that stripping cannot: enums, namespaces and parameter properties. Node 26 no longer does. */
export function transformTypes(file: string, text: string): string {
  try {
    return `${transformSync(text, { mode: 'transform', filename: file }).code}\n//# sourceURL=${file}`;
  } catch (error) {
    // The compiler throws plain objects.
    throw isObject(error) ? new SyntaxError(`${file}: ${valueText(error.message ?? error)}`, { cause: error }) : error;
  }
}
