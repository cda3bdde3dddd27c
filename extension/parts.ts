// All that activation does not need. The build makes it one file of its own, so that the parts share their
// classes and libraries, and each part is evaluated when it is first loaded.
export const PARTS = {
  actions: () => import('./review/actions'),
  checks: () => import('./proof/checks'),
  compare: () => import('./review/compare'),
  config: () => import('./setup/config'),
  context: () => import('./view/context'),
  folder: () => import('./setup/folder'),
  freshness: () => import('./status/freshness'),
  handOver: () => import('./chat/hand-over'),
  history: () => import('./chat/history'),
  keys: () => import('./setup/keys'),
  loans: () => import('./proof/loans'),
  model: () => import('./setup/model'),
  others: () => import('./status/others'),
  panel: () => import('./panel/panel'),
  prove: () => import('./proof/prove'),
  remembered: () => import('./chat/remembered'),
  review: () => import('./review/review'),
  setup: () => import('../shared/host/setup'),
  thread: () => import('./chat/thread'),
  view: () => import('./view/view'),
};
