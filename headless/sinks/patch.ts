import type { Sink, SinkSetting } from '../run/sink';

export declare function openPatch(setting: SinkSetting, path?: string): Sink;
