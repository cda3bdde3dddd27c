import { Config, type ConfigLayer } from '../../shared/config/schema';

export const configWith = (layer: ConfigLayer = {}) => Config.parse(layer);
