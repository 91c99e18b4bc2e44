import type { View } from '../../sdk/index.ts';
import { viewText } from '../frontends/view-text.ts';

export function printViews(views: View[]): void {
  console.log(views.map(viewText).join('\n\n'));
}
