// All that activation does not need. The build makes it one file of its own, so that the parts share their
// classes and libraries, and each part is evaluated when it is first loaded.
export const PARTS = {
  actions: () => import('./review/actions'),
  compare: () => import('./review/compare'),
  config: () => import('./setup/config'),
  context: () => import('./view/context'),
  folder: () => import('./setup/folder'),
  handOver: () => import('./chat/hand-over'),
  history: () => import('./chat/history'),
  hooked: () => import('./status/hooked'),
  keys: () => import('./setup/keys'),
  model: () => import('./setup/model'),
  panel: () => import('./panel/panel'),
  remembered: () => import('./chat/remembered'),
  review: () => import('./review/review'),
  setup: () => import('../shared/host/setup'),
  thread: () => import('./chat/thread'),
  view: () => import('./view/view'),
};
