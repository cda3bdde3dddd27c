import type { Sink, SinkSetting } from '../run/sink';

export declare function openOtel(setting: SinkSetting, path?: string): Sink;
