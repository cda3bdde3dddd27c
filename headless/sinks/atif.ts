import type { Sink, SinkSetting } from '../run/sink';

export declare function openAtif(setting: SinkSetting, path?: string): Sink;
