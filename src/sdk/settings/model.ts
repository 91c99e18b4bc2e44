import * as z from 'zod';

export const EFFORTS = ['low', 'medium', 'high', 'xhigh', 'max'] as const;
export type Effort = (typeof EFFORTS)[number];

export const modelSettings = {
  model: z.string().min(1).optional(),
  fallbackModel: z.string().min(1).optional(),
  effort: z.enum(EFFORTS).optional(),
  cacheTtl: z.enum(['5m', '1h']).optional(),
  baseUrl: z.string().optional(),
  contextWindow: z.int().min(4000).optional(),
  oauth: z.looseObject({}).optional(),
};
