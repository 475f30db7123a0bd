/** The part of Leaflet that the page uses. Debian has no package with its declarations. */
declare namespace L {
  type LatLngLike = LatLng | [number, number];
  interface LatLng { lat: number; lng: number }
  interface Point { x: number; y: number }
  interface TileCoords extends Point { z: number }
  interface MapEvent { latlng: LatLng; originalEvent: KeyboardEvent; tile: HTMLElement }

  class Evented {
    on(types: string, listener: (event: MapEvent) => void): this;
  }
  class Layer extends Evented {
    addTo(map: Map): this;
    remove(): this;
  }
  class GridLayer extends Layer {
    constructor(options: object);
    createTile(coords: TileCoords, done: () => void): HTMLElement;
  }
  class Marker extends Layer {
    setLatLng(place: LatLngLike): this;
  }
  class Map extends Evented {
    getCenter(): LatLng;
    getContainer(): HTMLElement;
    getSize(): Point;
    getZoom(): number;
    setMaxZoom(zoom: number): this;
    setZoom(zoom: number): this;
    setView(centre: LatLngLike, zoom: number, options?: object): this;
  }
  class Transformation {
    constructor(a: number, b: number, c: number, d: number);
  }

  const CRS: { Simple: object };
  function divIcon(options: object): object;
  function map(element: HTMLElement, options: object): Map;
  function marker(place: LatLngLike, options: object): Marker;
}
