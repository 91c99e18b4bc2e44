import * as z from 'zod';

export const mcpServerSettings = z.looseObject({});
