import * as z from 'zod';
import { once } from '../lib/async/once.ts';
import type { View } from './views.ts';

export interface ReviewItem {
  label: string;
  summary: string;
  /** The heading that it is listed under, with the others that have it. */
  group?: string;
  /** Parts of a unified diff. With none, `details` are shown. */
  hunks: string[];
  details: string[];
  /** How it starts out. */
  isRejected: boolean;
}

/** Changes that the person keeps or rejects one by one. */
export interface Review {
  items: ReviewItem[];
  /** Shown above it, in place of the question's views. */
  views: View[];
}

/** Of a whole item, or of one of its hunks. Both are given by their index. */
export interface Rejection {
  item: number;
  hunk?: number;
  reason?: string;
}

const REVIEWED = 'reviewed';
const rejectionsSchema = once(() =>
  z.array(z.object({ item: z.number(), hunk: z.number().optional(), reason: z.string().optional() })),
);

/** How a front end that draws a question's review answers it. */
export function reviewAnswer(rejections: Rejection[]): string[] {
  return [REVIEWED, JSON.stringify(rejections)];
}

/** Undefined if the answer is one of the question's choices. */
export function rejectionsIn([first, json = '']: string[]): Rejection[] | undefined {
  return first === REVIEWED ? rejectionsSchema().parse(JSON.parse(json)) : undefined;
}
