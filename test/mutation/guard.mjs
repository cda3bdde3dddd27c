import { mutationConfig } from './base.mjs';

export default mutationConfig('guard', {
  mutate: ['shared/guard/**/*.ts'],
  spec: ['test/guard/*.test.ts'],
});
