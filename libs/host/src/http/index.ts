export { download, request, type Download, type HttpResponse } from './request.js';
export { httpFunctions, httpParameters, httpRequestOf } from './query.js';
export { shownUrl, type HttpRequest } from './exchange.js';
export { proxyOf } from './proxy.js';
