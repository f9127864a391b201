<!-- Listens on whichever of IPv6 and IPv4 the pod has. -->
<yandex>
    <listen_host>::</listen_host>
    <listen_host>0.0.0.0</listen_host>
    <listen_try>1</listen_try>
</yandex>
