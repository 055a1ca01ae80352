export { download, request, type Download, type HttpResponse } from './request.js';
export { shownUrl, type HttpRequest } from './exchange.js';
