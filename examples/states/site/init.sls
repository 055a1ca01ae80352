{#- A small web site, released into a scratch folder of each host's own. #}
{%- from 'site/map.jinja' import site with context %}

site-folder:
  file.directory:
    - name: {{ site.root }}
    - makedirs: True

# Runs only if the page is about to change, and before it does.
leave-pool:
  cmd.run:
    - name: echo "left the pool" >> pool.log
    - cwd: {{ site.root }}
    - require:
      - file: site-folder
    - prereq:
      - file: site-page

site-page:
  file.managed:
    - name: {{ site.root }}/index.html
    - source: salt://site/files/index.html.jinja
    - template: jinja
    - context:
        site: {{ site | json }}
    - require:
      - file: site-folder

rejoin-pool:
  cmd.run:
    - name: grep -q "{{ site.release }}" index.html && echo "rejoined the pool" >> pool.log
    - cwd: {{ site.root }}
    - retry:
        attempts: 3
        interval: 1
    - onchanges:
      - file: site-page
