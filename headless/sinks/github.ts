import type { Sink, SinkSetting } from '../run/sink';

export declare function openGitHub(setting: SinkSetting, path?: string): Sink;
