import type { JsonObject } from '../json.ts';

/** The part of a zod schema that claw uses. It is structural, so that any copy of zod 4 will do. */
export interface StandardSchema<Output = unknown> {
  readonly '~standard': { readonly types?: { readonly output: Output } | undefined };
}

/** A zod schema or a plain JSON Schema. */
export type Schema = StandardSchema | JsonObject;

export type Infer<S extends Schema> = S extends StandardSchema<infer Output> ? Output : JsonObject;
