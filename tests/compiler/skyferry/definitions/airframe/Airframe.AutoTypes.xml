<?xml version="1.0"?>
<Types Namespace="Airframe">
    <Alias Name="OrderLog" Type="bytes" />
</Types>
